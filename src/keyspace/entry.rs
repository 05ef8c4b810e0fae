//! A key, its value and its bookkeeping in one allocation, behind one pointer.
//!
//! ```text
//! plain string  [shape: u32] [stamp: u32] ([timers: 2 x u32])  [key] [string]
//! other value   [shape: u32] [stamp: u32]  [timers: 2 x u32]   [Value] [key]
//!
//! shape  bit 0 timed, bit 1 holds a Value, bit 2 snapshot mark,
//!        then the key's length: 13 bits before a string's 16, or else 29 bits
//! ```
//!
//! A key of 19 bytes with a string of 16 takes 8 + 35 bytes, which the allocator makes 48. Its
//! bucket adds 5 bytes at a load of 0.62, so it costs 56 bytes in all. Safe Rust has no thin pointer
//! to a run of bytes behind a header; that is the reason for the `unsafe` here.

use super::{DataType, Kind, Value};
use crate::resp::copy::copy_bytes;
use crate::resp::{Error, Result, parse_i64};
use crate::types::Keyed;
use std::alloc::{self, Layout};
use std::{cell::Cell, mem::ManuallyDrop, ptr::NonNull};

const TIMED: u32 = 1;
const OBJECT: u32 = 2;
const MARK: u32 = 4;
const KEY_SHIFT: u32 = 3;
const STRING_SHIFT: u32 = 16;
const MAX_PLAIN_KEY: usize = (1 << (STRING_SHIFT - KEY_SHIFT)) - 1;
const MAX_PLAIN_STRING: usize = u16::MAX as usize;

/// The longest key or string, as in Redis.
pub const MAX_STRING: usize = (1 << (32 - KEY_SHIFT)) - 1;

/// In a timer's place, for an entry that is not in that heap.
pub(super) const NO_TIMER: u32 = u32::MAX;

#[repr(C)]
struct Header {
    shape: Cell<u32>,
    stamp: Cell<u32>,
}

type Timers = [Cell<u32>; 2];

const ALIGN: usize = 8;
const TIMERS_AT: usize = size_of::<Header>();
const VALUE_AT: usize = TIMERS_AT + size_of::<Timers>();
const OBJECT_KEY_AT: usize = VALUE_AT + size_of::<Value>();
const _: () = assert!(TIMERS_AT == 8 && VALUE_AT == 16 && align_of::<Value>() <= ALIGN);

pub struct Entry(NonNull<Header>);

impl Entry {
    /// A string. Only a `timed` entry can be given a deadline.
    pub(super) fn with_string(key: &[u8], string: &[u8], timed: bool) -> Self {
        if key.len() > MAX_PLAIN_KEY || string.len() > MAX_PLAIN_STRING {
            return Self::with_value(key, Value::String(string.to_vec()));
        }
        let lengths = (key.len() as u32) << KEY_SHIFT | (string.len() as u32) << STRING_SHIFT;
        let entry = Self::allocate(lengths | u32::from(timed), key);
        let at = key_at(entry.shape()) + key.len();
        // SAFETY: the shape gave the allocation room for the string after the key.
        unsafe { entry.byte(at).copy_from_nonoverlapping(string.as_ptr(), string.len()) };
        entry
    }

    pub(super) fn with_value(key: &[u8], value: Value) -> Self {
        assert!(key.len() <= MAX_STRING);
        let entry = Self::allocate((key.len() as u32) << KEY_SHIFT | OBJECT | TIMED, key);
        // SAFETY: an OBJECT has an aligned place for its value, which nothing has read yet.
        unsafe { entry.byte(VALUE_AT).cast::<Value>().write(value) };
        entry
    }

    /// The string, if that is what the key holds.
    #[inline(always)]
    pub fn string(&self) -> Result<&[u8]> {
        match self.value() {
            // SAFETY: the string follows the key.
            None => Ok(unsafe { self.bytes(self.string_at(), string_len(self.shape())) }),
            Some(Value::String(string)) => Ok(string),
            Some(_) => Err(Error::WrongType),
        }
    }

    /// The collection, if the key holds one of that type. For a string, see [`Entry::string`].
    #[inline(always)]
    pub fn get<T: DataType>(&self) -> Result<&T> {
        match self.value().and_then(T::of) {
            Some(value) => Ok(value),
            None => Err(Error::WrongType),
        }
    }

    /// The value, unless it is a plain string.
    #[inline(always)]
    pub fn value(&self) -> Option<&Value> {
        // SAFETY: an OBJECT holds a value, which is borrowed with the entry.
        (self.shape() & OBJECT != 0).then(|| unsafe { &*self.byte(VALUE_AT).cast() })
    }

    pub fn kind(&self) -> Kind {
        self.value().map_or(Kind::String, Value::kind)
    }

    /// As OBJECT ENCODING reports it.
    pub fn encoding(&self) -> &'static str {
        match (self.value(), self.string()) {
            (Some(value), _) => value.encoding(),
            (None, Ok(string)) if parse_i64(string).is_some() => "int",
            (None, _) => "embstr",
        }
    }

    /// The bytes that the key and its value have allocated.
    pub fn heap_size(&self) -> usize {
        layout(self.shape()).size() + self.value().map_or(0, Value::heap_size)
    }

    pub fn to_value(&self) -> Value {
        self.value()
            .cloned()
            .unwrap_or_else(|| Value::String(self.string().unwrap_or_default().to_vec()))
    }

    pub(super) fn into_value(mut self) -> Value {
        match self.value_mut() {
            Some(value) => std::mem::replace(value, Value::String(Vec::new())),
            None => self.to_value(),
        }
    }

    #[inline(always)]
    pub(super) fn value_mut(&mut self) -> Option<&mut Value> {
        // SAFETY: as in `value`, and the entry is borrowed exclusively.
        (self.shape() & OBJECT != 0).then(|| unsafe { &mut *self.byte(VALUE_AT).cast() })
    }

    /// Overwrites a plain string with one of the same length. Otherwise it does nothing, and says so.
    #[inline(always)]
    pub(super) fn overwrite(&mut self, string: &[u8]) -> bool {
        let fits = self.shape() & OBJECT == 0 && string_len(self.shape()) == string.len();
        if fits {
            // SAFETY: the old string is as long, and `&mut self` shows that nothing borrows it.
            unsafe { copy_bytes(string, self.byte(self.string_at())) };
        }
        fits
    }

    /// When the key was last used, or how often; see `eviction`.
    #[inline(always)]
    pub(super) fn stamp(&self) -> &Cell<u32> {
        &self.header().stamp
    }

    /// The entry's indices in the two heaps of deadlines, if it is timed.
    #[inline(always)]
    pub(super) fn timers(&self) -> Option<&Timers> {
        // SAFETY: a TIMED entry has initialised timers.
        (self.shape() & TIMED != 0).then(|| unsafe { &*self.byte(TIMERS_AT).cast() })
    }

    pub(super) fn mark(&self) -> bool {
        self.shape() & MARK != 0
    }

    pub(super) fn set_mark(&self, mark: bool) {
        self.header().shape.set(self.shape() & !MARK | if mark { MARK } else { 0 });
    }

    /// A second pointer to the entry, which owns nothing.
    ///
    /// # Safety
    /// It may be used only while this entry lives, and borrows of the two must not conflict.
    pub(super) unsafe fn alias(&self) -> ManuallyDrop<Self> {
        ManuallyDrop::new(Self(self.0))
    }

    /// Writes all but the value or string.
    fn allocate(shape: u32, key: &[u8]) -> Self {
        let layout = layout(shape);
        // SAFETY: the layout is not empty, and has room for each part at the offset that the shape gives.
        unsafe {
            let Some(start) = NonNull::new(alloc::alloc(layout)) else {
                alloc::handle_alloc_error(layout)
            };
            start.cast().write(Header { shape: shape.into(), stamp: 0.into() });
            if shape & TIMED != 0 {
                start.add(TIMERS_AT).cast::<Timers>().write([NO_TIMER.into(), NO_TIMER.into()]);
            }
            start.add(key_at(shape)).as_ptr().copy_from_nonoverlapping(key.as_ptr(), key.len());
            Self(start.cast())
        }
    }

    #[inline(always)]
    fn header(&self) -> &Header {
        // SAFETY: every entry begins with a header.
        unsafe { self.0.as_ref() }
    }

    #[inline(always)]
    fn shape(&self) -> u32 {
        self.header().shape.get()
    }

    #[inline(always)]
    fn string_at(&self) -> usize {
        key_at(self.shape()) + key_len(self.shape())
    }

    #[inline(always)]
    fn byte(&self, at: usize) -> *mut u8 {
        self.0.as_ptr().cast::<u8>().wrapping_add(at)
    }

    /// # Safety
    /// The range must be the key or the plain string.
    #[inline(always)]
    unsafe fn bytes(&self, at: usize, len: usize) -> &[u8] {
        unsafe { std::slice::from_raw_parts(self.byte(at), len) }
    }
}

/// The copy has the key and the value, and none of the bookkeeping.
impl Clone for Entry {
    fn clone(&self) -> Self {
        match self.value() {
            Some(value) => Self::with_value(self.key(), value.clone()),
            None => Self::with_string(self.key(), self.string().unwrap_or_default(), false),
        }
    }
}

impl Keyed for Entry {
    #[inline(always)]
    fn key(&self) -> &[u8] {
        // SAFETY: `allocate` wrote the key there.
        unsafe { self.bytes(key_at(self.shape()), key_len(self.shape())) }
    }
}

impl Drop for Entry {
    fn drop(&mut self) {
        // SAFETY: the entry owns its value and its allocation, whose layout the shape still gives.
        unsafe {
            if let Some(value) = self.value_mut() {
                std::ptr::drop_in_place(value);
            }
            alloc::dealloc(self.byte(0), layout(self.shape()));
        }
    }
}

#[inline(always)]
fn key_at(shape: u32) -> usize {
    if shape & OBJECT != 0 {
        OBJECT_KEY_AT
    } else {
        TIMERS_AT + (shape & TIMED) as usize * size_of::<Timers>()
    }
}

#[inline(always)]
fn key_len(shape: u32) -> usize {
    (if shape & OBJECT != 0 { shape } else { shape & 0xffff } >> KEY_SHIFT) as usize
}

#[inline(always)]
fn string_len(shape: u32) -> usize {
    if shape & OBJECT != 0 { 0 } else { (shape >> STRING_SHIFT) as usize }
}

fn layout(shape: u32) -> Layout {
    // SAFETY: the alignment is a power of two, and the size is below 2^30.
    unsafe {
        Layout::from_size_align_unchecked(key_at(shape) + key_len(shape) + string_len(shape), ALIGN)
    }
}
