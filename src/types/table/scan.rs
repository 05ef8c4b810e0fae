//! The cursor of SCAN. It returns every item that is in the table from the first call to the last.
//!
//! Segments are visited in the order of their positions, which splits and merges keep. Within a
//! segment the cursor holds a bucket, which is good only until the segment is rebuilt; after that
//! the segment is read again, whole, so a scan always advances. A cursor from a table with another
//! hash secret (the database was loaded again meanwhile) starts the scan anew.
//!
//! It fits in 53 bits, because clients often keep it in a JavaScript number:
//!
//! ```text
//! [secret's mark: 12] [generation: 11] [position: 20] [bucket: 10]
//! ```

use super::{Keyed, MAX_DEPTH, SEGMENT_BUCKETS, Table};

const BUCKET_BITS: u32 = SEGMENT_BUCKETS.ilog2();
const GENERATION_SHIFT: u32 = BUCKET_BITS + MAX_DEPTH;
const GENERATION_MASK: u32 = (1 << 11) - 1;
const MARK_SHIFT: u32 = GENERATION_SHIFT + GENERATION_MASK.count_ones();

impl<T: Keyed> Table<T> {
    /// Visits about `count` items from `cursor` on, and gives the next cursor, or 0 at the end.
    pub fn scan<'a>(&'a self, cursor: u64, count: usize, visit: &mut dyn FnMut(&'a T)) -> u64 {
        if self.is_empty() {
            return 0;
        }
        let mark = u64::from(self.hasher.hash(b"").position() >> 20 | 1);
        let cursor = if cursor >> MARK_SHIFT == mark { cursor } else { 0 };
        let mut position = ((cursor >> BUCKET_BITS) as u32) << (32 - MAX_DEPTH);
        let mut bucket = cursor as usize % SEGMENT_BUCKETS;
        let mut left = count.max(1);
        loop {
            let segment = &self.segments[self.segment_at(position)];
            let generation = segment.generation & GENERATION_MASK;
            let rebuilt = generation != (cursor >> GENERATION_SHIFT) as u32 & GENERATION_MASK;
            let again = segment.start != position || bucket > 0 && rebuilt;
            let buckets = segment.items.num_buckets();
            for bucket in if again { 0 } else { bucket }..buckets {
                let Some(item) = segment.items.get_bucket(bucket) else { continue };
                if left == 0 && !again && buckets <= SEGMENT_BUCKETS {
                    return mark << MARK_SHIFT
                        | u64::from(generation) << GENERATION_SHIFT
                        | u64::from(position >> (32 - MAX_DEPTH)) << BUCKET_BITS
                        | bucket as u64;
                }
                left = left.saturating_sub(1);
                visit(item);
            }
            match (segment.start | u32::MAX >> segment.depth).checked_add(1) {
                Some(next) => (position, bucket) = (next, 0),
                None => return 0,
            }
        }
    }
}
