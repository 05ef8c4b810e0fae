//! RESP connections: bytes in, bytes out. A connection runs one command at a time, so while one
//! waits, or while its replies pile up, the rest of its input stays unread.

use super::{ClientId, Engine, Message, Output, Request, Status};
use crate::commands::args::is;
use crate::connection::ReplyMode;
use crate::keyspace::MAX_STRING;
use crate::resp::{Error, ParseLimits, Parser, Tape, Tokens, write_resp};

/// Past this much output, a connection stops until the host has written it.
const OUTPUT_CHUNK: usize = 256 * 1024;
/// What a client may send before AUTH.
const STRANGER: ParseLimits = ParseLimits { arguments: 10, bulk: 16 * 1024, authenticated: false };
/// However low `maxmemory` is, there is room for a request that raises it or deletes keys.
const LEAST_INPUT: usize = 1 << 20;

#[derive(Default)]
struct Socket {
    parser: Parser,
    waiting: bool,
    /// CLIENT REPLY drops the reply to the latest command, even if it comes late.
    muted: bool,
    /// The bytes of its input that `host_buffers` includes.
    counted: usize,
}

impl Socket {
    fn count_input(&mut self, buffers: &mut usize) {
        let size = self.parser.heap_size();
        *buffers = *buffers + size - std::mem::replace(&mut self.counted, size);
    }
}

/// In order of id.
#[derive(Default)]
pub struct Sockets(Vec<(ClientId, Socket)>);

impl Sockets {
    pub fn open(&mut self, id: ClientId) {
        self.0.push((id, Socket::default()));
    }

    /// Turns an output for a socket into bytes.
    pub fn translate(&mut self, Output { client, message }: Output) -> Output {
        let bytes = |tokens: Tokens, more| {
            let mut bytes = Vec::new();
            write_resp(tokens, &mut bytes);
            Message::Bytes { bytes, more }
        };
        let message = match (self.get(client), message) {
            (Some(socket), Message::Reply(_, tape)) => {
                socket.waiting = false;
                bytes(if socket.muted { Tape::default() } else { tape }.iter(), true)
            }
            (Some(_), Message::Push(tape)) => bytes(tape.iter(), false),
            (_, message) => message,
        };
        Output { client, message }
    }

    fn get(&mut self, id: ClientId) -> Option<&mut Socket> {
        let place = self.0.binary_search_by_key(&id, |socket| socket.0).ok()?;
        Some(&mut self.0[place].1)
    }
}

impl Engine {
    /// The most bytes that one request may take.
    pub fn request_limit(&self) -> usize {
        self.cx.db.memory.limit().max(LEAST_INPUT)
    }

    /// Names the two ends of a socket, for CLIENT LIST and MONITOR.
    pub fn set_addresses(&mut self, client: ClientId, remote: &[u8], local: &[u8]) {
        if let Some(client) = self.cx.find_client(client) {
            (client.address, client.local_address) = (remote.to_vec(), local.to_vec());
        }
    }

    pub(super) fn close_socket(&mut self, client: ClientId) {
        self.cx.server.host_buffers -= self.sockets.get(client).map_or(0, |socket| socket.counted);
        self.sockets.0.retain(|socket| socket.0 != client);
    }

    /// Takes bytes from a socket, and runs the commands that they complete. The replies become outputs.
    pub fn receive(&mut self, client: ClientId, bytes: &[u8]) {
        let Some(mut socket) = self.sockets.get(client).map(std::mem::take) else { return };
        let mut out = Vec::new();
        let limit = self.request_limit();
        let pending = socket.parser.pending() + bytes.len();
        // Many connections can each hold an unfinished request.
        let is_crowded =
            pending > OUTPUT_CHUNK && self.cx.server.host_buffers > self.cx.db.memory.ceiling();
        let outcome = if pending > limit || is_crowded {
            Err(Error::RequestTooLarge)
        } else {
            socket.parser.feed(bytes);
            socket.count_input(&mut self.cx.server.host_buffers);
            self.run_input(client, &mut socket, &mut out, limit)
        };
        if let Err(error) = &outcome {
            let mark = self.cx.reply.mark();
            self.cx.fail(mark, error, "");
            write_resp(self.cx.reply.since(mark), &mut out);
            self.cx.reply.rewind(mark);
        }
        if !out.is_empty() {
            let more = out.len() >= OUTPUT_CHUNK;
            self.cx.server.outbox.send(client, Message::Bytes { bytes: out, more });
        }
        if outcome.is_err() {
            self.cx.close(client);
        }
        socket.parser.compact();
        socket.count_input(&mut self.cx.server.host_buffers);
        if let Some(place) = self.sockets.get(client) {
            *place = socket;
        }
    }

    fn run_input(
        &mut self,
        client: ClientId,
        socket: &mut Socket,
        out: &mut Vec<u8>,
        limit: usize,
    ) -> crate::resp::Result {
        while !socket.waiting && out.len() < OUTPUT_CHUNK && self.cx.switch_to(client) {
            let trusted = self.cx.client.authenticated || self.cx.server.config.password.is_empty();
            let limits = ParseLimits {
                arguments: limit / 32,
                bulk: limit.min(MAX_STRING),
                authenticated: true,
            };
            let Some(args) = socket.parser.next(if trusted { limits } else { STRANGER })? else {
                break;
            };
            // A web page can make a browser send HTTP here, with commands in the body.
            if is(args[0], "POST") || is(args[0], "Host:") {
                out.clear();
                self.cx.close(client);
                break;
            }
            let (mark, outputs) = (self.cx.reply.mark(), self.cx.server.outbox.len());
            let request = Request {
                command: None,
                args: &args,
                protocol: self.cx.client.protocol,
                ticket: 0,
            };
            socket.waiting = self.execute(client, request) == Status::Waiting;
            socket.muted = !self.wants_reply(client);
            if !socket.muted {
                write_resp(self.cx.reply.since(mark), out);
            }
            self.cx.reply.rewind(mark);
            // What the command set off, a push to this very client perhaps, comes after its reply.
            let outbox = &mut self.cx.server.outbox;
            if outbox.has_any_for(client, outputs) {
                let message = Message::Bytes { bytes: std::mem::take(out), more: false };
                outbox.insert(outputs, client, message);
            }
        }
        if self.cx.reply.tape().is_empty() {
            self.cx.reply.clear();
        }
        Ok(())
    }

    /// Follows CLIENT REPLY.
    fn wants_reply(&mut self, client: ClientId) -> bool {
        let Some(client) = self.cx.find_client(client) else { return true };
        let mode = client.reply_mode;
        if let ReplyMode::Skip(count) = mode {
            client.reply_mode = if count > 1 { ReplyMode::Skip(count - 1) } else { ReplyMode::On };
        }
        mode == ReplyMode::On
    }
}
