//! What OBJECT ENCODING calls a list. Redis says `listpack` until one listpack would pass
//! `list-max-listpack-size`, and `quicklist` from then until the list is down to half of that.
//! So this keeps the size that the elements would have in a listpack.

use crate::types::Limits;
use crate::types::footprint;

/// A listpack's header and terminator.
const FRAME_BYTES: usize = 7;
/// The bound on bytes when the setting counts elements.
const COUNTED_BYTES: usize = 8192;

#[derive(Clone, Default)]
pub struct Encoding {
    bytes: usize,
    quicklist: bool,
}

impl Encoding {
    pub fn name(&self) -> &'static str {
        if self.quicklist { "quicklist" } else { "listpack" }
    }

    pub fn add(&mut self, item: &[u8]) {
        self.bytes += footprint::of_string(item);
    }

    pub fn remove(&mut self, item: &[u8]) {
        self.bytes -= footprint::of_string(item);
    }

    /// Redis judges new items by their bare lengths.
    pub fn before_adding(&mut self, len: usize, items: &[&[u8]], limits: &Limits) {
        if !self.quicklist {
            let added: usize = items.iter().map(|item| item.len()).sum();
            self.quicklist = !fits(len + items.len(), self.bytes + added, limits, 1);
        }
    }

    pub fn after_removing(&mut self, len: usize, limits: &Limits) {
        self.quicklist = self.quicklist && !fits(len, self.bytes, limits, 2);
    }
}

/// Whether a listpack is within one part in `parts` of the limit.
fn fits(len: usize, bytes: usize, limits: &Limits, parts: usize) -> bool {
    let (setting, bytes) = (limits.list_max_listpack_size, bytes + FRAME_BYTES);
    match usize::try_from(setting) {
        Ok(entries) => len <= entries.max(1) / parts && bytes <= COUNTED_BYTES,
        Err(_) => bytes <= (2048 << setting.unsigned_abs().min(5)) / parts,
    }
}
