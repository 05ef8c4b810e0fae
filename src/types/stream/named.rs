//! Groups, consumers or producers in the order of their names, which is how Redis lists them.

use crate::types::Keyed;
use std::ops::{Deref, DerefMut};

#[derive(Clone)]
pub struct Named<T>(pub(super) Vec<T>);

impl<T> Default for Named<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Keyed> Named<T> {
    /// The index of `name`, or else the index at which it belongs.
    pub fn position(&self, name: &[u8]) -> Result<usize, usize> {
        self.0.binary_search_by(|item| item.key().cmp(name))
    }

    pub fn find(&self, name: &[u8]) -> Option<&T> {
        self.0.get(self.position(name).ok()?)
    }

    pub(super) fn heap_size(&self, of_item: fn(&T) -> usize) -> usize {
        self.0.capacity() * size_of::<T>() + self.0.iter().map(of_item).sum::<usize>()
    }
}

impl<T> Deref for Named<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<T> DerefMut for Named<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.0
    }
}
