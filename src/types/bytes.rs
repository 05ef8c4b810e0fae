//! An owned byte string that keeps short contents inline, as most members and fields are short.

use super::Keyed;
use std::ops::Deref;

const INLINE: usize = 14;

#[derive(Clone)]
pub struct Bytes(Repr);

#[derive(Clone)]
enum Repr {
    Inline(u8, [u8; INLINE]),
    Heap(Box<[u8]>),
}

#[cfg(target_pointer_width = "32")]
const _: () = assert!(size_of::<Bytes>() == 16);

impl Bytes {
    pub fn heap_size(&self) -> usize {
        match &self.0 {
            Repr::Inline(..) => 0,
            Repr::Heap(bytes) => bytes.len(),
        }
    }
}

impl Default for Bytes {
    fn default() -> Self {
        Self(Repr::Inline(0, [0; INLINE]))
    }
}

impl From<&[u8]> for Bytes {
    fn from(bytes: &[u8]) -> Self {
        let mut inline = [0; INLINE];
        match inline.get_mut(..bytes.len()) {
            Some(head) => {
                head.copy_from_slice(bytes);
                Self(Repr::Inline(bytes.len() as u8, inline))
            }
            None => Self(Repr::Heap(bytes.into())),
        }
    }
}

impl Deref for Bytes {
    type Target = [u8];

    #[inline(always)]
    fn deref(&self) -> &[u8] {
        match &self.0 {
            Repr::Inline(len, bytes) => &bytes[..usize::from(*len).min(INLINE)],
            Repr::Heap(bytes) => bytes,
        }
    }
}

impl Keyed for Bytes {
    #[inline(always)]
    fn key(&self) -> &[u8] {
        self
    }
}

impl<V> Keyed for (Bytes, V) {
    #[inline(always)]
    fn key(&self) -> &[u8] {
        &self.0
    }
}
