//! How arguments travel from JavaScript, between tabs and into the log: a count, then the length
//! and bytes of each. Numbers are LEB128, and may be padded, so a writer can fill in a length later.

pub fn put_varint(out: &mut Vec<u8>, mut number: u64) {
    while number >= 0x80 {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}

pub fn put_numbers(out: &mut Vec<u8>, numbers: &[u64]) {
    numbers.iter().for_each(|&number| put_varint(out, number));
}

pub fn put_bytes(out: &mut Vec<u8>, bytes: &[u8]) {
    put_varint(out, bytes.len() as u64);
    out.extend_from_slice(bytes);
}

pub fn put_args(out: &mut Vec<u8>, args: &[&[u8]]) {
    put_varint(out, args.len() as u64);
    args.iter().for_each(|arg| put_bytes(out, arg));
}

/// Reads what the functions above wrote. Each method gives `None` if the input ends too soon.
#[derive(Clone, Copy)]
pub struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[inline(always)]
    pub fn varint(&mut self) -> Option<u64> {
        match self.0 {
            [first @ 0..0x80, rest @ ..] => {
                self.0 = rest;
                Some(u64::from(*first))
            }
            _ => self.long_varint(),
        }
    }

    #[inline(always)]
    pub fn bytes(&mut self) -> Option<&'a [u8]> {
        let len = usize::try_from(self.varint()?).ok()?;
        self.0.split_off(..len)
    }

    /// Appends one list of arguments to `args`.
    #[inline]
    pub fn args(&mut self, args: &mut Vec<&'a [u8]>) -> Option<()> {
        for _ in 0..self.varint()? {
            args.push(self.bytes()?);
        }
        Some(())
    }

    #[inline(always)]
    pub fn numbers<const N: usize>(&mut self) -> Option<[u64; N]> {
        let mut numbers = [0; N];
        self.fill(&mut numbers).map(|()| numbers)
    }

    /// Apart from `numbers`, so that there is one copy of it for every count.
    #[inline(never)]
    pub fn fill(&mut self, numbers: &mut [u64]) -> Option<()> {
        numbers.iter_mut().try_for_each(|number| self.long_varint().map(|read| *number = read))
    }

    fn long_varint(&mut self) -> Option<u64> {
        let mut number = 0;
        for shift in (0..64).step_by(7) {
            let byte = self.0.split_off_first()?;
            number |= u64::from(byte & 0x7f) << shift;
            if byte & 0x80 == 0 {
                return Some(number);
            }
        }
        None
    }
}
