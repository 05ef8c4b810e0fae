//! The sparse encoding: the registers in order, as runs of one rank.
//!
//! | Bits | Run |
//! |---|---|
//! | `00llllll` | `l + 1` registers of rank 0, up to 64 |
//! | `01llllll llllllll` | the same, up to 16,384 |
//! | `1rrrrrll` | `l + 1` registers, up to 4, of rank `r + 1`, up to 32 |
//!
//! The same registers can be cut into runs in several ways. A change splits one run and joins only
//! its near neighbours, which leaves the very bytes that Redis has after the same commands.

use super::{Corrupt, HEADER, REGISTERS, Sample, mark_stale};

const LONG_ZEROS: u8 = 0x40;
const RANKED: u8 = 0x80;
const MAX_SHORT_ZEROS: usize = 64;
const MAX_RANKED_LENGTH: usize = 4;
const MAX_RANK: u8 = 32;

/// How many runs or joins are looked at after a split, from the run before it on.
const JOIN_STEPS: usize = 5;

#[derive(Clone, Copy)]
pub struct Run {
    pub rank: u8,
    pub length: usize,
    /// In bytes.
    size: usize,
}

impl Run {
    #[inline(always)]
    fn read(value: &[u8], at: usize) -> Option<Self> {
        let code = *value.get(at)?;
        let low = usize::from(code & 0x3f);
        Some(match code {
            RANKED.. => Self { rank: (code >> 2 & 0x1f) + 1, length: (low & 3) + 1, size: 1 },
            LONG_ZEROS.. => {
                Self { rank: 0, length: (low << 8 | usize::from(*value.get(at + 1)?)) + 1, size: 2 }
            }
            _ => Self { rank: 0, length: low + 1, size: 1 },
        })
    }
}

/// Writes a run at the start of `out` and gives its size. An empty run takes no bytes.
fn write_run(rank: u8, length: usize, out: &mut [u8]) -> usize {
    let Some(more) = length.checked_sub(1) else { return 0 };
    if rank == 0 && length > MAX_SHORT_ZEROS {
        [out[0], out[1]] = [LONG_ZEROS | (more >> 8) as u8, more as u8];
        return 2;
    }
    out[0] = more as u8 | if rank == 0 { 0 } else { RANKED | (rank - 1) << 2 };
    1
}

/// Visits each run with its first register, and checks that they cover the registers exactly.
pub fn each_run(value: &[u8], visit: &mut dyn FnMut(usize, Run)) -> Result<(), Corrupt> {
    let mut cursor = Cursor::default();
    while cursor.first < REGISTERS {
        let run = Run::read(value, cursor.at).filter(|run| cursor.first + run.length <= REGISTERS);
        let run = run.ok_or(Corrupt)?;
        visit(cursor.first, run);
        cursor.pass(run);
    }
    if cursor.at == value.len() { Ok(()) } else { Err(Corrupt) }
}

/// The start of a run: its byte and its first register.
#[derive(Clone, Copy)]
pub struct Cursor {
    at: usize,
    first: usize,
}

impl Default for Cursor {
    fn default() -> Self {
        Self { at: HEADER, first: 0 }
    }
}

impl Cursor {
    fn pass(&mut self, run: Run) {
        self.at += run.size;
        self.first += run.length;
    }

    /// Finds the run that holds a register, and the start of the one before it, if any.
    fn find(mut self, value: &[u8], index: usize) -> Result<(Self, Self, Run), Corrupt> {
        let mut before = self;
        loop {
            let run = Run::read(value, self.at).ok_or(Corrupt)?;
            if index < self.first + run.length {
                return Ok((before, self, run));
            }
            before = self;
            self.pass(run);
        }
    }
}

/// Lifts a register and says whether it rose; `None` if the value must turn dense for it. The search
/// begins at `from`, which is left where a search for a later register can begin.
pub fn raise(
    value: &mut Vec<u8>,
    from: &mut Cursor,
    Sample { index, rank }: Sample,
    limit: usize,
) -> Result<Option<bool>, Corrupt> {
    let (before, found, run) = from.find(value, index)?;
    // No join can stretch a run that begins this early to a later register.
    if before.first + MAX_RANKED_LENGTH <= index {
        *from = before;
    }
    if rank <= run.rank {
        return Ok(Some(false));
    }
    if rank > MAX_RANK {
        return Ok(None);
    }
    let ahead = index - found.first;
    let (mut parts, mut size) = ([0; 5], 0);
    for (rank, length) in [(run.rank, ahead), (rank, 1), (run.rank, run.length - ahead - 1)] {
        size += write_run(rank, length, &mut parts[size..]);
    }
    let (end, old_len) = (found.at + run.size, value.len());
    let new_len = old_len - run.size + size;
    if new_len > old_len.max(limit) {
        return Ok(None);
    }
    value.resize(new_len.max(old_len), 0);
    value.copy_within(end..old_len, found.at + size);
    value.truncate(new_len);
    value[found.at..][..size].copy_from_slice(&parts[..size]);
    join_runs(value, before.at);
    mark_stale(value);
    Ok(Some(true))
}

fn join_runs(value: &mut Vec<u8>, mut at: usize) {
    for _ in 0..JOIN_STEPS {
        let Some(run) = Run::read(value, at) else { return };
        let next =
            Run::read(value, at + run.size).filter(|next| run.rank > 0 && next.rank == run.rank);
        match next.map(|next| run.length + next.length) {
            Some(length @ ..=MAX_RANKED_LENGTH) => {
                value.remove(at);
                write_run(run.rank, length, &mut value[at..]);
            }
            _ => at += run.size,
        }
    }
}
