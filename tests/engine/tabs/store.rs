//! A store in memory, with a quota.

use redlet::journal::{Outcome, Request, StorageError};
use std::collections::BTreeMap;

#[derive(Clone, Default)]
pub struct Store {
    pub records: BTreeMap<u64, Vec<u8>>,
    /// As a store with one writer does.
    pub replaces: bool,
    pub quota: Option<usize>,
    pub adds: usize,
}

impl Store {
    pub fn bytes(&self) -> usize {
        self.records.values().map(Vec::len).sum()
    }

    pub fn apply(&mut self, request: Request) -> Outcome {
        match request {
            Request::Read { keys, limit } => Ok(self
                .records
                .range(keys)
                .take(limit as usize)
                .map(|(_, record)| record.clone())
                .collect()),
            Request::Add { key, .. } if !self.replaces && self.records.contains_key(&key) => {
                Err(StorageError::Fenced)
            }
            Request::Add { record, .. }
                if self.quota.is_some_and(|quota| self.bytes() + record.len() > quota) =>
            {
                Err(StorageError::Quota)
            }
            Request::Add { key, record, .. } => {
                self.adds += 1;
                self.records.insert(key, record);
                Ok(Vec::new())
            }
            Request::Delete { keys } => {
                self.records.retain(|key, _| !keys.contains(key));
                Ok(Vec::new())
            }
        }
    }
}

/// Changes a record, and gives it the right checksum again.
pub fn forge(record: &mut Vec<u8>, change: impl FnOnce(&mut Vec<u8>)) {
    record.truncate(record.len() - 8);
    change(record);
    let checksum = xxhash_rust::xxh3::xxh3_64(record);
    record.extend(checksum.to_le_bytes());
}
