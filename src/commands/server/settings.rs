//! The settings that CONFIG reads and writes: their names, their syntax and where each lives.

use crate::commands::Context;
use crate::commands::args::{is, to_usize, words};
use crate::keyspace::{Class, Policy};
use crate::resp::{parse_i64, with_integer};
use crate::types::stream::Idempotence;

/// The settings that have no other home.
#[derive(Default)]
pub struct Config {
    pub password: Vec<u8>,
    pub keyspace_events: bool,
    pub keyevent_events: bool,
    /// The classes of events that were asked for, which are sent only with one of the two above.
    event_classes: Class,
    /// A bit for each of `SETTINGS` that has been set.
    pub(super) changed: u64,
}

pub struct Setting {
    /// Its name, and then its old name if it has one.
    pub names: &'static str,
    form: Form,
}

/// Why a value was refused.
pub type Refusal = Vec<u8>;

enum Form {
    Count {
        min: i64,
        max: i64,
        field: fn(&mut Context) -> &mut usize,
    },
    /// A number of bytes, which may have a unit.
    Size(fn(&mut Context) -> &mut usize),
    Other {
        get: fn(&mut Context) -> Vec<u8>,
        set: fn(&mut Context, &[u8]) -> Result<(), Refusal>,
    },
    /// Clients ask for it, and it has one value here.
    Fixed(&'static str),
}

const INT_MAX: i64 = i32::MAX as i64;

const fn count(names: &'static str, field: fn(&mut Context) -> &mut usize) -> Setting {
    bounded(names, 0, i64::MAX, field)
}

const fn bounded(
    names: &'static str,
    min: i64,
    max: i64,
    field: fn(&mut Context) -> &mut usize,
) -> Setting {
    Setting { names, form: Form::Count { min, max, field } }
}

const fn size(names: &'static str, field: fn(&mut Context) -> &mut usize) -> Setting {
    Setting { names, form: Form::Size(field) }
}

const fn other(
    names: &'static str,
    get: fn(&mut Context) -> Vec<u8>,
    set: fn(&mut Context, &[u8]) -> Result<(), Refusal>,
) -> Setting {
    Setting { names, form: Form::Other { get, set } }
}

const fn fixed(names: &'static str, value: &'static str) -> Setting {
    Setting { names, form: Form::Fixed(value) }
}

pub const SETTINGS: &[Setting] = &[
    other(
        "maxmemory",
        |cx| text(cx.db.memory.maxmemory() as i64),
        |cx, value| parse_size(value).map(|bytes| cx.db.memory.set_maxmemory(bytes as u64)),
    ),
    other("maxmemory-policy", |cx| cx.db.memory.policy.name().into(), set_policy),
    bounded("maxmemory-samples", 1, 64, |cx| &mut cx.db.memory.samples),
    bounded("lfu-log-factor", 0, INT_MAX, |cx| &mut cx.db.memory.lfu_log_factor),
    bounded("lfu-decay-time", 0, INT_MAX, |cx| &mut cx.db.memory.lfu_decay_minutes),
    other("notify-keyspace-events", get_events, set_events),
    other(
        "requirepass",
        |cx| cx.server.config.password.clone(),
        |cx, value| {
            cx.server.config.password = value.to_vec();
            Ok(())
        },
    ),
    other(
        "slowlog-log-slower-than",
        |cx| text(cx.server.slowlog.threshold),
        |cx, value| {
            parse_count(value, -1, i64::MAX).map(|micros| cx.server.slowlog.threshold = micros)
        },
    ),
    count("slowlog-max-len", |cx| &mut cx.server.slowlog.max_len),
    count("hash-max-listpack-entries hash-max-ziplist-entries", |cx| {
        &mut cx.limits.hash_max_listpack_entries
    }),
    size("hash-max-listpack-value hash-max-ziplist-value", |cx| {
        &mut cx.limits.hash_max_listpack_value
    }),
    count("set-max-intset-entries", |cx| &mut cx.limits.set_max_intset_entries),
    count("set-max-listpack-entries", |cx| &mut cx.limits.set_max_listpack_entries),
    count("set-max-listpack-value", |cx| &mut cx.limits.set_max_listpack_value),
    count("zset-max-listpack-entries zset-max-ziplist-entries", |cx| {
        &mut cx.limits.zset_max_listpack_entries
    }),
    size("zset-max-listpack-value zset-max-ziplist-value", |cx| {
        &mut cx.limits.zset_max_listpack_value
    }),
    other(
        "list-max-listpack-size list-max-ziplist-size",
        |cx| text(cx.limits.list_max_listpack_size.into()),
        |cx, value| {
            parse_count(value, -INT_MAX - 1, INT_MAX)
                .map(|size| cx.limits.list_max_listpack_size = size as i32)
        },
    ),
    size("stream-node-max-bytes", |cx| &mut cx.limits.stream_node_max_bytes),
    count("stream-node-max-entries", |cx| &mut cx.limits.stream_node_max_entries),
    bounded("stream-idmp-duration", 1, Idempotence::MOST_SECONDS, |cx| {
        &mut cx.limits.stream_idmp_duration
    }),
    bounded("stream-idmp-maxsize", 1, Idempotence::MOST_RECORDS, |cx| {
        &mut cx.limits.stream_idmp_maxsize
    }),
    size("hll-sparse-max-bytes", |cx| &mut cx.limits.hll_sparse_max_bytes),
    other(
        "script-max-steps",
        |cx| text(cx.server.scripting.max_steps),
        |cx, value| {
            parse_count(value, 1, i64::MAX).map(|steps| cx.server.scripting.max_steps = steps)
        },
    ),
    size("script-max-memory", |cx| &mut cx.server.scripting.max_memory),
    other("appendonly", |cx| appendonly(cx).into(), |cx, value| unchanged(value, appendonly(cx))),
    fixed("save", ""),
    fixed("databases", "16"),
    fixed("proto-max-bulk-len", "536870912"),
];

const _: () = assert!(SETTINGS.len() <= u64::BITS as usize);

impl Setting {
    pub fn name(&self) -> &'static [u8] {
        words(self.names).next().unwrap_or_default()
    }

    pub fn get(&self, cx: &mut Context) -> Vec<u8> {
        match self.form {
            Form::Count { field, .. } | Form::Size(field) => text(*field(cx) as i64),
            Form::Other { get, .. } => get(cx),
            Form::Fixed(value) => value.into(),
        }
    }

    pub fn set(&self, cx: &mut Context, value: &[u8]) -> Result<(), Refusal> {
        match self.form {
            Form::Count { min, max, field } => {
                parse_count(value, min, max).map(|count| *field(cx) = to_usize(count))
            }
            Form::Size(field) => parse_size(value).map(|bytes| *field(cx) = to_usize(bytes)),
            Form::Other { set, .. } => set(cx, value),
            Form::Fixed(only) => unchanged(value, only),
        }
    }
}

fn text(number: i64) -> Vec<u8> {
    with_integer(number, <[u8]>::to_vec)
}

fn appendonly(cx: &Context) -> &'static str {
    if cx.db.log.enabled { "yes" } else { "no" }
}

fn unchanged(value: &[u8], only: &str) -> Result<(), Refusal> {
    if is(value, only) { Ok(()) } else { Err("can't set immutable config".into()) }
}

fn parse_count(value: &[u8], min: i64, max: i64) -> Result<i64, Refusal> {
    match parse_i64(value) {
        None => Err("argument couldn't be parsed into an integer".into()),
        Some(count) if (min..=max).contains(&count) => Ok(count),
        Some(_) => Err([
            &b"argument must be between "[..],
            &text(min),
            b" and ",
            &text(max),
            b" inclusive",
        ]
        .concat()),
    }
}

/// Digits and a unit: k, m and g are powers of 1000; kb, mb and gb are powers of 1024.
fn parse_size(value: &[u8]) -> Result<i64, Refusal> {
    const UNITS: [(&str, i64); 8] = [
        ("", 1),
        ("b", 1),
        ("k", 1000),
        ("kb", 1 << 10),
        ("m", 1_000_000),
        ("mb", 1 << 20),
        ("g", 1_000_000_000),
        ("gb", 1 << 30),
    ];
    let (digits, unit) =
        value.split_at(value.iter().take_while(|byte| byte.is_ascii_digit()).count());
    let number = digits.iter().try_fold(0i64, |number, digit| {
        number.checked_mul(10)?.checked_add(i64::from(digit - b'0'))
    });
    let factor = UNITS.iter().find(|known| is(unit, known.0) && !digits.is_empty());
    factor
        .and_then(|factor| number?.checked_mul(factor.1))
        .ok_or_else(|| "argument must be a memory value".into())
}

fn set_policy(cx: &mut Context, value: &[u8]) -> Result<(), Refusal> {
    let refusal = || {
        [
            &b"argument(s) must be one of the following: "[..],
            &Policy::NAMED.map(|named| named.0.as_bytes()).join(&b", "[..]),
        ]
        .concat()
    };
    cx.db.memory.policy =
        Policy::NAMED.iter().find(|named| is(value, named.0)).ok_or_else(refusal)?.1;
    Ok(())
}

/// The letter of each `Class`, in the order of its bit.
const CLASS_LETTERS: &[u8] = b"g$lshzxetdnocm";
/// The classes that the letter A stands for: those up to `MODULE`.
const ALL_CLASSES: u16 = Class::NEW.0 - 1;

fn get_events(cx: &mut Context) -> Vec<u8> {
    let Config { event_classes: Class(mut classes), keyspace_events, keyevent_events, .. } =
        cx.server.config;
    let mut letters = Vec::new();
    if classes & ALL_CLASSES == ALL_CLASSES {
        letters.push(b'A');
        classes &= !ALL_CLASSES;
    }
    let chosen = |bit: usize| classes >> bit & 1 == 1;
    let (miss, others) = (CLASS_LETTERS.len() - 1, 0..CLASS_LETTERS.len() - 1);
    letters.extend(others.filter(|&bit| chosen(bit)).map(|bit| CLASS_LETTERS[bit]));
    letters.extend(
        [(b'K', keyspace_events), (b'E', keyevent_events), (b'm', chosen(miss))]
            .iter()
            .filter(|flag| flag.1)
            .map(|flag| flag.0),
    );
    letters
}

fn set_events(cx: &mut Context, letters: &[u8]) -> Result<(), Refusal> {
    let mut classes = 0;
    for letter in letters {
        classes |= match (letter, CLASS_LETTERS.iter().position(|known| known == letter)) {
            (_, Some(bit)) => 1 << bit,
            (b'A', _) => ALL_CLASSES,
            // There are no arrays, so none of their events is missed.
            (b'K' | b'E' | b'a', _) => 0,
            (b'S' | b'T' | b'I' | b'V', _) => {
                return Err(
                    "Redlet does not support notifications for hash fields (S, T, I, V)".into()
                );
            }
            _ => return Err("Invalid event class character. Use 'Ag$lshzxeKEtmdnocaSTIV'.".into()),
        };
    }
    let config = &mut cx.server.config;
    (config.keyspace_events, config.keyevent_events) =
        (letters.contains(&b'K'), letters.contains(&b'E'));
    config.event_classes = Class(classes);
    cx.db.changes.notified =
        Class(if config.keyspace_events || config.keyevent_events { classes } else { 0 });
    Ok(())
}
