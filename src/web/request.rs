//! Running a frame that JavaScript wrote into wasm memory.

use crate::engine::{ClientId, Engine, Request, Status, Ticket};
use crate::resp::frame::Reader;
use crate::resp::{Error, Protocol};

/// In place of a command's number: the frame starts with its name.
pub const BY_NAME: u32 = 0xffff;
/// Added to a command's number to ask for RESP3.
pub const RESP3: u32 = 0x1_0000;

/// The list of arguments is kept between requests, unless it grew past this.
const KEPT_ARGS: usize = 1024;

#[derive(Default)]
pub struct Runner {
    /// Empty between requests; only its room is kept.
    args: Vec<&'static [u8]>,
}

impl Runner {
    #[inline(always)]
    pub fn run(
        &mut self,
        engine: &mut Engine,
        client: ClientId,
        operation: u32,
        ticket: Ticket,
        frame: &[u8],
    ) -> Status {
        let number = (operation & BY_NAME) as usize;
        let name = engine.command_name(number);
        let protocol = if operation & RESP3 == 0 { Protocol::Resp2 } else { Protocol::Resp3 };
        let count = Reader(frame).varint().unwrap_or(0);
        if count >= KEPT_ARGS as u64 && !self.reserve(count, engine.request_limit()) {
            refuse(engine, client);
            return Status::Replied;
        }
        if let Some(name) = name {
            self.args.push(name.as_bytes());
        }
        // SAFETY: the arguments that borrow the frame are dropped before this returns.
        Reader(unsafe { &*std::ptr::from_ref(frame) }).args(&mut self.args);
        let request = Request { command: name.map(|_| number), args: &self.args, protocol, ticket };
        let listed = if count < KEPT_ARGS as u64 { 0 } else { size_of_val(request.args) };
        engine.context().server.host_buffers += listed;
        let status = engine.execute(client, request);
        engine.context().server.host_buffers -= listed;
        self.args.clear();
        if self.args.capacity() > KEPT_ARGS {
            self.args = Vec::new();
        }
        status
    }

    #[cold]
    fn reserve(&mut self, count: u64, limit: usize) -> bool {
        count < (limit / size_of::<&[u8]>()) as u64
            && self.args.try_reserve_exact(count as usize + 1).is_ok()
    }
}

/// Answers a request that is too large. Like any refused command, it dooms its transaction.
#[cold]
pub fn refuse(engine: &mut Engine, client: ClientId) {
    let cx = engine.context();
    if let Some(transaction) = cx.find_client(client).and_then(|client| client.transaction.as_mut())
    {
        transaction.aborted = true;
    }
    cx.reply.clear();
    cx.fail(cx.reply.mark(), &Error::RequestTooLarge, "");
}
