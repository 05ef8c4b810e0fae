//! The oracle: a real redis-server 8.8.

use super::remote::Remote;
use super::{Server, setting};
use std::io::Write;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

pub struct Redis {
    program: String,
}

impl Redis {
    pub fn of_any_version() -> Redis {
        Redis { program: setting("REDIS_SERVER").unwrap_or("redis-server".into()) }
    }

    pub fn find() -> Result<Redis, String> {
        let Redis { program } = Redis::of_any_version();
        let found = match Command::new(&program).arg("--version").output() {
            Ok(output) => String::from_utf8_lossy(&output.stdout).trim().to_owned(),
            Err(error) => error.to_string(),
        };
        if found.contains(" v=8.8.") {
            return Ok(Redis { program });
        }
        Err(format!("Redis 8.8 must be on PATH or in REDIS_SERVER ({program}: {found})"))
    }

    /// Without Redis a test is skipped, except in CI, where it fails.
    pub fn find_or_skip() -> Option<Redis> {
        let skip = |cause: &String| {
            assert!(setting("CI").is_none(), "{cause}");
            // Not `eprintln!`, whose output the test runner hides.
            std::io::stderr().write_all(format!("skipped: {cause}\n").as_bytes()).unwrap();
        };
        Redis::find().inspect_err(skip).ok()
    }

    /// Starts an empty server, which stops when the result is dropped.
    pub fn start(&self) -> Box<dyn Server> {
        self.start_from(None)
    }

    /// As `start`, with the contents of a dump.rdb.
    pub fn start_from(&self, file: Option<&[u8]>) -> Box<dyn Server> {
        static STARTED: AtomicUsize = AtomicUsize::new(0);
        let serial = STARTED.fetch_add(1, Ordering::Relaxed);
        let folder = std::env::temp_dir().join(format!("redlet-{}-{serial}", std::process::id()));
        std::fs::create_dir_all(&folder).unwrap();
        if let Some(file) = file {
            std::fs::write(folder.join("dump.rdb"), file).unwrap();
        }
        let socket = folder.join("redis.sock");
        let child = Command::new(&self.program)
            .args(["--port", "0", "--save", "", "--logfile", "log", "--unixsocket"])
            .arg(&socket)
            // SORT's ALPHA follows the locale.
            .env("LC_ALL", "C")
            // A command that asks for an endless reply then costs a connection, not the machine.
            .args(["--client-output-buffer-limit", "normal", "256mb", "0", "0"])
            .current_dir(&folder)
            .stdin(Stdio::null())
            .spawn()
            .expect("redis-server starts");
        let mut process = Process { child, folder };
        while UnixStream::connect(&socket).is_err() {
            if process.child.try_wait().unwrap().is_some() {
                let log = std::fs::read_to_string(process.folder.join("log"));
                panic!("redis-server stopped:\n{}", log.unwrap_or_default());
            }
            std::thread::sleep(Duration::from_millis(2));
        }
        Box::new(Remote::new(socket, process))
    }
}

struct Process {
    child: Child,
    folder: PathBuf,
}

impl Drop for Process {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
        std::fs::remove_dir_all(&self.folder).ok();
    }
}
