//! What web-sys has only as an unstable API (Web Locks, a transaction's durability and `commit`), or
//! only on one kind of global object.

use js_sys::{Array, Function, JsString, Object, Reflect};
use wasm_bindgen::prelude::*;
use web_sys::{IdbOpenDbRequest, IdbTransaction};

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

    pub type Database;
    #[wasm_bindgen(catch, method)]
    pub fn transaction(
        this: &Database,
        store: &str,
        mode: &str,
        options: &Object,
    ) -> Result<IdbTransaction, JsValue>;

    pub type Transaction;
    #[wasm_bindgen(method)]
    pub fn commit(this: &Transaction);
}

pub fn object(fields: &[(&str, &JsValue)]) -> Object {
    let object = Object::new();
    fields.iter().for_each(|(name, value)| _ = Reflect::set(&object, &(*name).into(), value));
    object
}

pub fn is_named(value: &JsValue, name: &JsValue) -> bool {
    value.is_truthy() && value.unchecked_ref::<Named>().name() == *name
}
