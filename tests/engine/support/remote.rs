//! A server in another process, on a Unix socket.

use super::server::{CLOSED, Inbox};
use super::{Connection, Server, Value};
use std::io::{ErrorKind, Read, Write};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::time::Duration;

const PATIENCE: Duration = Duration::from_secs(120);

/// The least that a server is taken to read from one socket in a turn of its event loop.
const BYTES_PER_TURN: usize = 8 * 1024;

pub struct Remote {
    path: PathBuf,
    links: Vec<Option<Link>>,
    barrier: Link,
    unsettled_bytes: usize,
    /// Dropped after the connections: the process, or the right to use a shared one.
    _owner: Box<dyn std::any::Any>,
}

impl Remote {
    pub fn new(path: PathBuf, owner: impl std::any::Any) -> Remote {
        let barrier = Link::new(&path);
        Remote { path, links: Vec::new(), barrier, unsettled_bytes: 0, _owner: Box::new(owner) }
    }

    fn link(&mut self, connection: Connection) -> &mut Link {
        self.links[connection.0].as_mut().expect("an open connection")
    }
}

impl Server for Remote {
    fn connect(&mut self) -> Connection {
        self.links.push(Some(Link::new(&self.path)));
        self.settle();
        Connection(self.links.len() - 1)
    }

    fn write(&mut self, connection: Connection, bytes: &[u8]) {
        self.link(connection).write(bytes);
        self.unsettled_bytes += bytes.len();
    }

    fn read(&mut self, connection: Connection) -> Value {
        self.unsettled_bytes = 0;
        self.link(connection).read()
    }

    fn arrived(&mut self, connection: Connection) -> Vec<Value> {
        let link = self.link(connection);
        link.receive(false);
        let mut replies = Vec::new();
        while !link.inbox.is_empty() && !link.inbox.closed {
            replies.push(link.read());
        }
        replies.extend(std::iter::from_fn(|| link.inbox.pop()));
        replies
    }

    /// Both servers have one thread, so each round trip on another connection outlasts a turn of
    /// the event loop. An unknown command needs no password and stays out of MONITOR and SLOWLOG.
    fn settle(&mut self) {
        for _ in 0..3 + std::mem::take(&mut self.unsettled_bytes) / BYTES_PER_TURN {
            self.barrier.write(b"*1\r\n$7\r\nbarrier\r\n");
            if self.barrier.read() == CLOSED {
                self.barrier = Link::new(&self.path);
            }
        }
    }

    fn close(&mut self, connection: Connection) {
        self.links[connection.0] = None;
    }

    fn sleep(&mut self, time: Duration) {
        std::thread::sleep(time);
    }
}

struct Link {
    stream: UnixStream,
    inbox: Inbox,
}

impl Link {
    fn new(path: &Path) -> Link {
        let stream = UnixStream::connect(path)
            .unwrap_or_else(|error| panic!("cannot connect to {}: {error}", path.display()));
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream.set_write_timeout(Some(Duration::from_millis(10))).unwrap();
        Link { stream, inbox: Inbox::default() }
    }

    fn write(&mut self, mut bytes: &[u8]) {
        while !bytes.is_empty() {
            match self.stream.write(bytes) {
                Ok(length) => bytes = &bytes[length..],
                // A server may stop reading until its replies are taken.
                Err(error) if must_retry(&error) => self.receive(false),
                // The next read reports the closed connection.
                Err(_) => return,
            }
        }
    }

    fn read(&mut self) -> Value {
        loop {
            match self.inbox.pop() {
                Some(reply) => return reply,
                None if self.inbox.closed => return CLOSED,
                None => self.receive(true),
            }
        }
    }

    /// Takes all that the socket holds, or if `wait` is set, the next bytes that come.
    fn receive(&mut self, wait: bool) {
        let mut buffer = [0; 64 * 1024];
        self.stream.set_nonblocking(!wait).unwrap();
        while !self.inbox.closed {
            match self.stream.read(&mut buffer) {
                Ok(length @ 1..) => self.inbox.push(&buffer[..length]),
                Err(error) if error.kind() == ErrorKind::Interrupted => continue,
                Err(error) if must_retry(&error) && wait => panic!("no reply in {PATIENCE:?}"),
                Err(error) if must_retry(&error) => break,
                Ok(0) | Err(_) => self.inbox.closed = true,
            }
            if wait {
                break;
            }
        }
        self.stream.set_nonblocking(false).unwrap();
    }
}

fn must_retry(error: &std::io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted)
}
