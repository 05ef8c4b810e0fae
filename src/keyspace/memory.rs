//! How much memory is in use, and how much may be.
//!
//! The count is kept by the allocator, so no data structure can misreport. A database has a wasm
//! instance to itself, so all that the instance allocates is that database's.

use super::Policy;
use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

thread_local! {
    static ALLOCATED: Cell<usize> = const { Cell::new(0) };
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// What a block of `size` bytes takes from dlmalloc: a header of 4 bytes, in steps of 8 from 16.
#[inline(always)]
pub fn block_size(size: usize) -> usize {
    (size.max(12) + 4).next_multiple_of(8)
}

#[inline(always)]
fn count(freed: usize, block: *mut u8, size: usize) -> *mut u8 {
    if !block.is_null() {
        ALLOCATED.set(ALLOCATED.get().wrapping_add(size).wrapping_sub(freed));
    }
    block
}

// SAFETY: every call goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    #[inline(never)]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(0, unsafe { System.alloc(layout) }, block_size(layout.size()))
    }

    #[inline(never)]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(count(block_size(layout.size()), block, 0), layout) }
    }

    #[inline(never)]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        count(
            block_size(layout.size()),
            unsafe { System.realloc(block, layout, size) },
            block_size(size),
        )
    }
}

/// An allowance of memory for a job that cannot tell beforehand how much it needs.
#[derive(Clone, Copy)]
pub struct Budget {
    start: usize,
    bytes: usize,
}

impl Budget {
    /// `bytes` more than are allocated now.
    pub fn of(bytes: usize) -> Self {
        Self { start: ALLOCATED.get(), bytes }
    }

    pub fn allows(self, more: u64) -> bool {
        self.bytes.checked_sub(allocated_since(self.start)).is_some_and(|left| more <= left as u64)
    }
}

#[inline(always)]
fn allocated_since(start: usize) -> usize {
    (ALLOCATED.get().wrapping_sub(start) as isize).max(0) as usize
}

pub struct Memory {
    /// What was allocated before the engine began.
    base: usize,
    /// The bytes in buffers for requests, replies and storage. They pass, and no key is evicted for them.
    pub buffers: usize,
    maxmemory: u64,
    ceiling: usize,
    limit: usize,
    /// The size of the wasm memory when `take_growth` last looked.
    seen: usize,
    pub policy: Policy,
    pub samples: usize,
    pub lfu_log_factor: usize,
    pub lfu_decay_minutes: usize,
}

impl Memory {
    /// `ceiling` is the most that the runtime can give to data, whatever `maxmemory` says.
    pub fn new(ceiling: usize) -> Self {
        Self {
            base: ALLOCATED.get(),
            buffers: 0,
            maxmemory: 0,
            ceiling,
            limit: ceiling,
            seen: 0,
            policy: Policy::default(),
            samples: 5,
            lfu_log_factor: 10,
            lfu_decay_minutes: 1,
        }
    }

    #[inline(always)]
    pub fn allocated(&self) -> usize {
        allocated_since(self.base)
    }

    /// The bytes that count against the limit.
    #[inline(always)]
    pub fn used(&self) -> usize {
        self.allocated().saturating_sub(self.buffers)
    }

    /// The size of the wasm memory, which never shrinks.
    #[inline(always)]
    pub fn held(&self) -> usize {
        #[cfg(target_family = "wasm")]
        return std::arch::wasm32::memory_size::<0>().saturating_mul(1 << 16);
        #[cfg(not(target_family = "wasm"))]
        self.allocated()
    }

    /// How much the wasm memory has grown since the last call.
    #[inline(always)]
    pub fn take_growth(&mut self) -> usize {
        let held = self.held();
        if cfg!(target_family = "wasm") {
            held - std::mem::replace(&mut self.seen, held)
        } else {
            0
        }
    }

    /// `maxmemory`, or the ceiling if that is lower or `maxmemory` is 0.
    #[inline(always)]
    pub fn limit(&self) -> usize {
        self.limit
    }

    pub fn ceiling(&self) -> usize {
        self.ceiling
    }

    pub fn maxmemory(&self) -> u64 {
        self.maxmemory
    }

    pub fn set_maxmemory(&mut self, bytes: u64) {
        self.maxmemory = bytes;
        self.limit =
            if bytes == 0 { self.ceiling } else { bytes.min(self.ceiling as u64) as usize };
    }
}
