//! The commands of Redis that Redlet lacks. Each answers with the reason, not "unknown command".

use crate::resp::Error;

/// Each reason, and the commands that it is for.
pub const UNSUPPORTED: &[(&str, &str)] = &[
    ("it has no replication", "failover psync replconf replicaof slaveof sync"),
    (
        "it has no cluster mode",
        "asking cluster migrate readonly readwrite restore-asking trimslots",
    ),
    ("it has one user, whose password is requirepass", "acl"),
    ("its help text is in 'redlet/commands', not in the engine", "command|docs"),
    ("it has no modules", "module"),
    ("its Bloom filters move with DUMP and RESTORE", "bf.loadchunk bf.scandump"),
    ("its host program starts and stops it", "shutdown config|rewrite"),
    (
        "it lacks Redis's own diagnostics",
        "debug hotkeys latency lolwut memory|doctor memory|malloc-stats memory|purge pfdebug pfselftest",
    ),
    (
        "it has no arrays",
        "arcount ardel ardelrange arget argetrange argrep arinfo arinsert arlastitems arlen armget armset arnext arop \
         arring arscan arseek arset",
    ),
    (
        "it has no vector sets",
        "vadd vcard vdim vemb vgetattr vinfo vismember vlinks vrandmember vrange vrem vsetattr vsim",
    ),
];

pub fn refusal(name: &[u8]) -> Option<Error> {
    let lists =
        |names: &str| super::args::words(names).any(|listed| listed.eq_ignore_ascii_case(name));
    let (reason, _) = UNSUPPORTED.iter().find(|(_, names)| lists(names))?;
    Some(Error::join(&[
        b"ERR Redlet does not support '",
        &name.to_ascii_lowercase(),
        b"': ",
        reason.as_bytes(),
    ]))
}
