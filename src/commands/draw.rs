//! Random elements with a count, as SRANDMEMBER, HRANDFIELD and ZRANDMEMBER give them.

use super::args::{integer_between, to_usize};
use crate::resp::{Error, Reply, Result};
use crate::types::{Bytes, Keyed, Rng, Table};

/// Up to this length, a collection is listed and the list drawn from: a packed one has no quick pick.
const LISTED_LEN: usize = 128;

/// A count of distinct elements or, if negative, of elements that may repeat.
#[derive(Clone, Copy)]
pub struct Draw(pub i64);

impl Draw {
    /// `paired` is for WITHVALUES and WITHSCORES.
    pub fn parse(arg: &[u8], paired: bool) -> Result<Self> {
        let count = integer_between(arg, -i64::MAX, i64::MAX)?;
        if paired && count.abs() > i64::MAX / 2 {
            Err(Error::Text("ERR value is out of range"))
        } else {
            Ok(Self(count))
        }
    }

    /// How many elements a collection of `len` gives. A number that no reply could hold is refused.
    pub fn size(self, len: usize, reply: &Reply) -> Result<usize> {
        if self.0 >= 0 || len == 0 {
            return Ok(to_usize(self.0).min(len));
        }
        reply.expect(self.0.unsigned_abs()).map(|()| to_usize(-self.0))
    }

    /// Passes the drawn elements to `emit` until it says to stop. `all` lists the collection's
    /// `len` elements, and `pick` gives one at random.
    pub fn run<T: Keyed + Clone>(
        self,
        len: usize,
        rng: &mut Rng,
        all: &mut dyn FnMut() -> Vec<T>,
        pick: &mut dyn FnMut(&mut Rng) -> T,
        emit: &mut dyn FnMut(T) -> bool,
    ) {
        let (count, repeats) = (to_usize(self.0.saturating_abs()), self.0 < 0);
        if len == 0 {
            return;
        }
        if count >= len / 3 || len <= LISTED_LEN && count > 2 {
            let mut items = all();
            for index in 0..if repeats { count } else { count.min(len) } {
                if !repeats && count < len {
                    items.swap(index, index + rng.below(len - index));
                }
                if !emit(items[if repeats { rng.below(len) } else { index }].clone()) {
                    return;
                }
            }
            return;
        }
        let (mut seen, mut drawn) = (Table::<Bytes>::default(), 0);
        while drawn < count {
            let item = pick(rng);
            if repeats || seen.get_or_insert(item.key(), || item.key().into()).1 {
                drawn += 1;
                if !emit(item) {
                    return;
                }
            }
        }
    }
}
