//! Every callback that the browser gets is JavaScript's one `dispatch` function, with arguments
//! bound to it. So no closure lives in wasm, and a trap always unwinds to code that can recover.

use js_sys::Function;
use wasm_bindgen::prelude::*;

/// Each comes with a number: that of a claim, of a run, or of a client.
#[derive(Clone, Copy)]
pub enum Signal {
    OwnerLock,
    WritersLock,
    LockRefused,
    LocksListed,
    Attached,
    Gone,
    Message,
    PageHidden,
    PageFrozen,
    PageResumed,
    StoreCreated,
    StoreOpened,
    StoreClosed,
    StoreFailed,
    TransactionEnded,
}

impl Signal {
    pub fn from_code(code: u32) -> Option<Self> {
        use Signal::*;
        const ALL: [Signal; 15] = [
            OwnerLock,
            WritersLock,
            LockRefused,
            LocksListed,
            Attached,
            Gone,
            Message,
            PageHidden,
            PageFrozen,
            PageResumed,
            StoreCreated,
            StoreOpened,
            StoreClosed,
            StoreFailed,
            TransactionEnded,
        ];
        ALL.get(code as usize).copied()
    }
}

#[derive(Clone)]
pub struct Dispatch(pub Function);

impl Dispatch {
    /// A function that sends a signal, and returns `subject`.
    pub fn about(&self, signal: Signal, id: u64, subject: &JsValue) -> Function {
        self.0
            .bind3(&JsValue::NULL, &(signal as u32).into(), &(id as f64).into(), subject)
            .unchecked_into()
    }

    pub fn plain(&self, signal: Signal, id: u64) -> Function {
        self.about(signal, id, &JsValue::NULL)
    }
}
