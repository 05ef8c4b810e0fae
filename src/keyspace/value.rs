//! What a key can hold.

use super::Class;
use crate::types::{Bloom, Hash, List, Set, SortedSet, Stream};

/// One of the data types, as the keyspace needs to know it.
pub trait DataType: Default + Into<Value> {
    const KIND: Kind;
    fn of(value: &Value) -> Option<&Self>;
    fn of_mut(value: &mut Value) -> Option<&mut Self>;
}

/// Each line is a variant, its type, its name in TYPE, and the class of its keyspace events.
macro_rules! data_types {
    ($($variant:ident($type:ty), $name:literal, $class:ident;)*) => {
        #[derive(Clone)]
        pub enum Value {
            $($variant($type)),*
        }

        #[derive(Clone, Copy, PartialEq, Eq)]
        pub enum Kind {
            $($variant),*
        }

        impl Value {
            pub fn kind(&self) -> Kind {
                match self {
                    $(Self::$variant(_) => Kind::$variant),*
                }
            }
        }

        impl Kind {
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name),*
                }
            }

            pub fn class(self) -> Class {
                match self {
                    $(Self::$variant => Class::$class),*
                }
            }
        }

        $(impl From<$type> for Value {
            fn from(value: $type) -> Self {
                Self::$variant(value)
            }
        }

        impl DataType for $type {
            const KIND: Kind = Kind::$variant;

            #[inline(always)]
            fn of(value: &Value) -> Option<&Self> {
                if let Value::$variant(value) = value { Some(value) } else { None }
            }

            #[inline(always)]
            fn of_mut(value: &mut Value) -> Option<&mut Self> {
                if let Value::$variant(value) = value { Some(value) } else { None }
            }
        })*
    };
}

// Every key that is not a plain string pays for the largest variant, so a large type goes in a box.
data_types! {
    String(Vec<u8>), "string", STRING;
    List(List), "list", LIST;
    Hash(Hash), "hash", HASH;
    Set(Set), "set", SET;
    SortedSet(SortedSet), "zset", SORTED_SET;
    Stream(Box<Stream>), "stream", STREAM;
    Bloom(Bloom), "MBbloom--", MODULE;
}

impl Value {
    /// Whether this is a collection that ends with its last element, and has none.
    pub fn is_void(&self) -> bool {
        match self {
            Self::String(_) | Self::Stream(_) | Self::Bloom(_) => false,
            Self::List(list) => list.is_empty(),
            Self::Hash(hash) => hash.is_empty(),
            Self::Set(set) => set.is_empty(),
            Self::SortedSet(set) => set.is_empty(),
        }
    }

    pub fn encoding(&self) -> &'static str {
        match self {
            Self::String(_) | Self::Bloom(_) => "raw",
            Self::List(list) => list.encoding(),
            Self::Hash(hash) => hash.encoding(),
            Self::Set(set) => set.encoding(),
            Self::SortedSet(set) => set.encoding(),
            Self::Stream(stream) => stream.encoding(),
        }
    }

    pub fn heap_size(&self) -> usize {
        match self {
            Self::String(string) => string.capacity(),
            Self::List(list) => list.heap_size(),
            Self::Hash(hash) => hash.heap_size(),
            Self::Set(set) => set.heap_size(),
            Self::SortedSet(set) => set.heap_size(),
            Self::Stream(stream) => size_of::<Stream>() + stream.heap_size(),
            Self::Bloom(filter) => filter.heap_size(),
        }
    }
}
