//! Live queries. Each time a client runs one it is armed, and the next change to one of its keys
//! sends the push `["live", id]`, once. So a burst of writes costs the client one more run.

use super::{ClientId, KeyIndex, Outbox};
use crate::resp::Protocol;
use crate::types::Bytes;

struct Query {
    /// The client's id above its own number for the query.
    id: u64,
    db: usize,
    /// With none, as for KEYS, any change in the database counts.
    keys: Vec<Bytes>,
    armed: bool,
}

#[derive(Default)]
pub struct Live {
    /// In order of id.
    queries: Vec<Query>,
    by_key: KeyIndex,
    /// The armed queries that have no keys.
    keyless: Vec<u64>,
}

impl Live {
    pub fn is_empty(&self) -> bool {
        self.queries.is_empty()
    }

    pub fn keys(&self) -> &KeyIndex {
        &self.by_key
    }

    /// A query keeps to the database in which it first ran, whatever its client selects later.
    pub fn database(&self, client: ClientId, number: u32) -> Option<usize> {
        self.place(query_id(client, number)).ok().map(|place| self.queries[place].db)
    }

    /// The number and database of each of a client's queries.
    pub fn of_client(&self, client: ClientId) -> impl ExactSizeIterator<Item = (u32, usize)> {
        let start = self.queries.partition_point(|query| query.id < query_id(client, 0));
        let end = self.queries.partition_point(|query| query.id <= query_id(client, u32::MAX));
        self.queries[start..end].iter().map(|query| (query.id as u32, query.db))
    }

    pub fn arm(&mut self, client: ClientId, number: u32, db: usize, keys: Vec<Bytes>) {
        let id = query_id(client, number);
        if keys.is_empty() && !self.keyless.contains(&id) {
            self.keyless.push(id);
        }
        let query = Query { id, db, keys, armed: true };
        let place = match self.place(id) {
            Ok(place) => {
                self.unlist(place);
                self.queries[place] = query;
                place
            }
            Err(place) => {
                self.queries.insert(place, query);
                place
            }
        };
        self.queries[place].keys.iter().for_each(|key| _ = self.by_key.add(db, key, id));
    }

    /// Forgets a client's queries whose numbers are in a range.
    pub fn forget(&mut self, client: ClientId, first: u32, last: u32) {
        let ids = query_id(client, first)..=query_id(client, last);
        let start = self.queries.partition_point(|query| query.id < *ids.start());
        let end = self.queries.partition_point(|query| query.id <= *ids.end());
        (start..end).for_each(|place| self.unlist(place));
        self.queries.drain(start..end);
        self.keyless.retain(|id| !ids.contains(id));
    }

    /// Wakes the queries on a key and those on no key in particular.
    pub fn changed(&mut self, db: usize, key: Option<&[u8]>, outbox: &mut Outbox) {
        let mut wake = |id: u64| {
            let Ok(place) = self.queries.binary_search_by_key(&id, |query| query.id) else {
                return true;
            };
            let query = &mut self.queries[place];
            if query.db == db && std::mem::take(&mut query.armed) {
                outbox.push((id >> 32) as ClientId, Protocol::Resp2, &|reply| {
                    reply.push(2);
                    reply.text("live");
                    reply.integer(i64::from(id as u32));
                });
            }
            query.db == db
        };
        if let Some(key) = key {
            self.by_key.database(db).get(key).iter().for_each(|&id| _ = wake(id));
        }
        self.keyless.retain(|&id| !wake(id));
    }

    fn place(&self, id: u64) -> Result<usize, usize> {
        self.queries.binary_search_by_key(&id, |query| query.id)
    }

    fn unlist(&mut self, place: usize) {
        let Query { id, db, keys, .. } = &self.queries[place];
        keys.iter().for_each(|key| self.by_key.remove(*db, key, *id));
    }
}

fn query_id(client: ClientId, number: u32) -> u64 {
    u64::from(client) << 32 | u64::from(number)
}
