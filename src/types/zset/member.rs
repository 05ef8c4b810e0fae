//! A member of a large sorted set: its score and its name in one allocation.
//!
//! ```text
//! | score: f64 | length: u32 | name … |
//! ```
//!
//! The hash table owns each [`Member`] and the rank tree points at it through a [`Handle`]. Both
//! are one pointer wide, and the name is stored once.

use std::alloc::{self, Layout};
use std::ptr::NonNull;

use crate::types::Keyed;

#[repr(C, packed(4))]
struct Header {
    score: f64,
    len: u32,
}

/// Borrows a [`Member`] without a lifetime. See [`Member::handle`].
#[derive(Clone, Copy, PartialEq)]
pub struct Handle(NonNull<Header>);

impl Handle {
    #[inline]
    pub fn name(&self) -> &[u8] {
        // SAFETY: the member is alive, as `Member::handle` requires, and `len` initialised bytes
        // that never change follow its header.
        unsafe {
            let len = (*self.0.as_ptr()).len as usize;
            std::slice::from_raw_parts(self.0.add(1).cast().as_ptr(), len)
        }
    }
}

pub struct Member(Handle);

impl Member {
    pub fn new(name: &[u8], score: f64) -> Self {
        let len = u32::try_from(name.len()).expect("a request holds no argument of 4 GiB");
        let layout = layout(name.len());
        // SAFETY: the layout is never empty, and has room for the header and the name.
        unsafe {
            let Some(header) = NonNull::new(alloc::alloc(layout).cast::<Header>()) else {
                alloc::handle_alloc_error(layout)
            };
            header.write(Header { score, len });
            let bytes = header.add(1).cast::<u8>().as_ptr();
            bytes.copy_from_nonoverlapping(name.as_ptr(), name.len());
            Self(Handle(header))
        }
    }

    #[inline]
    pub fn score(&self) -> f64 {
        // SAFETY: `self` owns the allocation.
        unsafe { (*self.0.0.as_ptr()).score }
    }

    #[inline]
    pub fn set_score(&mut self, score: f64) {
        // SAFETY: `self` owns the allocation, and handles never lend out the score.
        unsafe { (*self.0.0.as_ptr()).score = score }
    }

    /// # Safety
    ///
    /// No copy of the handle may be asked for its name once this member is dropped.
    #[inline]
    pub unsafe fn handle(&self) -> Handle {
        self.0
    }

    pub fn heap_size(&self) -> usize {
        layout(self.key().len()).size()
    }
}

fn layout(name_len: usize) -> Layout {
    let layout = Layout::from_size_align(size_of::<Header>() + name_len, align_of::<Header>());
    layout.unwrap_or_else(|_| unreachable!("the name is already in memory"))
}

impl Keyed for Member {
    #[inline]
    fn key(&self) -> &[u8] {
        self.0.name()
    }
}

impl Drop for Member {
    fn drop(&mut self) {
        let layout = layout(self.key().len());
        // SAFETY: `new` allocated this pointer with this layout.
        unsafe { alloc::dealloc(self.0.0.cast().as_ptr(), layout) }
    }
}
