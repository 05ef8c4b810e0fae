//! The journal's store on IndexedDB: one object store, of byte arrays under integer keys.
//!
//! Each request is a transaction of its own, committed at once. The browser then needs nothing more
//! from this context, so freezing here cannot hold up another's writes.

use super::signal::{Dispatch, Signal};
use super::sys::{self, Records, is_named};
use crate::journal::{Outcome, Request, StorageError};
use js_sys::{Array, JsString, Map, Uint8Array};
use std::ops::Range;
use wasm_bindgen::prelude::*;
use web_sys::{Event, IdbDatabase, IdbKeyRange, IdbRequest};

const RECORDS: &str = "records";

pub struct Store {
    name: JsString,
    dispatch: Dispatch,
    handles: Map,
    records: Records,
    database: Option<IdbDatabase>,
    /// What waits for the database to open, and its run.
    waiting: Option<(u32, Request)>,
}

impl Store {
    pub fn new(name: JsString, dispatch: Dispatch, handles: Map, records: Records) -> Self {
        Self { name, dispatch, handles, records, database: None, waiting: None }
    }

    pub fn request(&mut self, run: u32, request: Request) {
        let begun = match &self.database {
            Some(database) => self.transact(database, run, request),
            None => self.open(run, request),
        };
        if begun.is_err() {
            sys::resolved()
                .then(&self.dispatch.plain(Signal::StoreFailed, run.into()), &JsValue::NULL);
        }
    }

    pub fn close(&mut self) {
        self.waiting = None;
        self.database.take().inspect(|database| database.close());
    }

    /// The schema never changes, as a frozen tab would block the upgrade.
    pub fn create(opening: &IdbRequest) {
        _ = opening.result().and_then(|database| {
            database.unchecked_into::<IdbDatabase>().create_object_store(RECORDS)
        });
    }

    pub fn opened(&mut self, opening: &IdbRequest) {
        let Ok(database) = opening.result().map(IdbDatabase::unchecked_from_js) else { return };
        let Some((run, request)) = self.waiting.take() else { return database.close() };
        let on_close = self.dispatch.plain(Signal::StoreClosed, 0);
        database.set_onclose(Some(&on_close));
        database.set_onversionchange(Some(&on_close));
        self.handles.set(&RECORDS.into(), &database);
        self.database = Some(database);
        self.request(run, request);
    }

    /// Firefox completes a committed transaction even if its request failed, so both are asked.
    pub fn outcome(request: &IdbRequest, end: &Event) -> Outcome {
        let error = request
            .transaction()
            .and_then(|transaction| transaction.error())
            .or(request.error().ok().flatten());
        let error = error.map_or(JsValue::NULL, JsValue::from);
        if is_named(&error, &"ConstraintError".into()) {
            return Err(StorageError::Fenced);
        } else if is_named(&error, &"QuotaExceededError".into()) {
            return Err(StorageError::Quota);
        }
        let result = request.result().ok().filter(|_| error.is_null() && end.type_() == "complete");
        let records = result.ok_or(StorageError::Unavailable)?.dyn_into::<Array>();
        let bytes = |record: JsValue| record.dyn_ref().map(Uint8Array::to_vec).unwrap_or_default();
        Ok(records.map(|records| records.iter().map(bytes).collect()).unwrap_or_default())
    }

    fn open(&mut self, run: u32, request: Request) -> Result<(), JsValue> {
        let opening = sys::open_database(&self.name)?;
        let handler = |signal| self.dispatch.about(signal, run.into(), &opening);
        opening.set_onupgradeneeded(Some(&handler(Signal::StoreCreated)));
        opening.set_onsuccess(Some(&handler(Signal::StoreOpened)));
        opening.set_onerror(Some(&handler(Signal::StoreFailed)));
        self.waiting = Some((run, request));
        Ok(())
    }

    fn transact(&self, database: &IdbDatabase, run: u32, request: Request) -> Result<(), JsValue> {
        let (method, first, second, flush) = match request {
            Request::Read { keys, limit } => ("getAll", range(keys)?, limit.into(), false),
            // A copy: a view would take all of wasm memory with it.
            Request::Add { key, record, flush } => {
                ("add", Uint8Array::from(&record[..]).into(), key as f64, flush)
            }
            Request::Delete { keys } => ("delete", range(keys)?, 0.0, false),
        };
        let made = self.records.transact(database, RECORDS, method, &first, second, flush)?;
        let transaction = made.transaction().ok_or(JsValue::NULL)?;
        let on_end = self.dispatch.about(Signal::TransactionEnded, run.into(), &made);
        transaction.set_oncomplete(Some(&on_end));
        transaction.set_onabort(Some(&on_end));
        Ok(())
    }
}

fn range(keys: Range<u64>) -> Result<JsValue, JsValue> {
    IdbKeyRange::bound(&(keys.start as f64).into(), &((keys.end - 1) as f64).into()).map(Into::into)
}
