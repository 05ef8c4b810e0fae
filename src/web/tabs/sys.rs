//! What web-sys lacks: Web Locks, which it has only as an unstable API, and what it has on one kind
//! of global object alone.

use js_sys::{Array, Function, JsString, Object, Reflect};
use wasm_bindgen::prelude::*;
use web_sys::{IdbDatabase, IdbOpenDbRequest, IdbRequest};

#[wasm_bindgen]
extern "C" {
    /// A promise whose handlers are plain functions.
    pub type Pending;
    #[wasm_bindgen(js_namespace = Promise, js_name = resolve)]
    pub fn resolved() -> Pending;
    #[wasm_bindgen(method)]
    pub fn then(this: &Pending, on_value: &JsValue, on_error: &JsValue);

    #[wasm_bindgen(js_namespace = ["navigator", "locks"], js_name = request)]
    pub fn request_lock(name: &JsString, options: &Object, on_grant: &Function) -> Pending;
    #[wasm_bindgen(js_namespace = ["navigator", "locks"], js_name = query)]
    pub fn query_locks() -> Pending;

    pub type LockSnapshot;
    #[wasm_bindgen(method, getter)]
    pub fn held(this: &LockSnapshot) -> Array;

    /// A lock or an exception.
    pub type Named;
    #[wasm_bindgen(method, getter)]
    pub fn name(this: &Named) -> JsValue;

    #[wasm_bindgen(js_namespace = globalThis, js_name = addEventListener)]
    pub fn listen(kind: &str, listener: &Function, options: &Object);

    #[wasm_bindgen(catch, js_namespace = indexedDB, js_name = open)]
    pub fn open_database(name: &JsString) -> Result<IdbOpenDbRequest, JsValue>;

    /// `src/js/tabs/records.ts`.
    pub type Records;
    #[wasm_bindgen(catch, method)]
    pub fn transact(
        this: &Records,
        database: &IdbDatabase,
        store: &str,
        method: &str,
        first: &JsValue,
        second: f64,
        flush: bool,
    ) -> Result<IdbRequest, JsValue>;
}

pub fn object(fields: &[(&str, &JsValue)]) -> Object {
    let object = Object::new();
    fields.iter().for_each(|(name, value)| _ = Reflect::set(&object, &(*name).into(), value));
    object
}

pub fn is_named(value: &JsValue, name: &JsValue) -> bool {
    value.is_truthy() && value.unchecked_ref::<Named>().name() == *name
}
