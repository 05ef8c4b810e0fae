//! A node's host in a browser: Web Locks, BroadcastChannel and the page's lifecycle.
//!
//! Locks and channels are named `redlet:<database>:<suffix>`. The suffix is `owner`, `writers`, or a
//! client's id; the channel `0` is everyone's. These names must never change, or tabs of two
//! versions would not see each other.

use super::signal::{Dispatch, Signal};
use super::store::Store;
use super::sys::{self, LockSnapshot, Records, is_named, object};
use crate::engine::Engine;
use crate::journal::{Request, StorageError};
use crate::tabs::{Host, Input, PeerId};
use crate::web::host::{Room, engine_options, seed};
use js_sys::{Date, Function, JsString, Map, Promise, Uint8Array};
use wasm_bindgen::prelude::*;
use web_sys::{AbortController, BroadcastChannel, MessageEvent, PageTransitionEvent};

/// Keys of `handles`. A channel's is its id, and the lock of a client has the negative of that.
const CLAIM: f64 = 0.5;
const LISTENERS: f64 = 1.5;

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Exclusive,
    Steal,
    Shared,
}

pub struct Browser {
    name: JsString,
    room: Room,
    dispatch: Dispatch,
    /// Channels, and the `AbortController` that ends each group of locks or listeners.
    handles: Map,
    store: Store,
    /// 0 once it is released.
    claim: u32,
}

impl Browser {
    pub fn new(
        name: JsString,
        room: Room,
        dispatch: Function,
        handles: Map,
        records: Records,
    ) -> Self {
        let dispatch = Dispatch(dispatch);
        let store = Store::new(name.clone(), dispatch.clone(), handles.clone(), records);
        let browser =
            Self { name: name.concat(&":".into()), room, dispatch, handles, store, claim: 0 };
        // The document's events do not bubble, but they pass the window on their way down.
        let options = object(&[
            ("capture", &JsValue::TRUE),
            ("signal", &browser.controller(LISTENERS).signal()),
        ]);
        let events = [
            ("pagehide", Signal::PageHidden),
            ("freeze", Signal::PageFrozen),
            ("resume", Signal::PageResumed),
            ("pageshow", Signal::PageResumed),
        ];
        events.iter().for_each(|&(kind, signal)| {
            sys::listen(kind, &browser.dispatch.plain(signal, 0), &options)
        });
        browser
    }

    /// What a call of `dispatch` means to the node, if anything. A message is copied into `bytes`.
    pub fn translate<'a>(
        &mut self,
        signal: u32,
        id: f64,
        subject: JsValue,
        detail: JsValue,
        bytes: &'a mut Vec<u8>,
    ) -> Option<Input<'a>> {
        let (peer, claim, run) = (id as PeerId, id as u32, id as u32);
        Some(match Signal::from_code(signal)? {
            Signal::OwnerLock => {
                if claim == self.claim {
                    self.lock(&"writers".into(), Mode::Shared, CLAIM, Signal::WritersLock, peer);
                }
                return None;
            }
            Signal::WritersLock => Input::Granted { claim },
            Signal::LockRefused if is_named(&detail, &"AbortError".into()) => {
                Input::Stolen { claim }
            }
            Signal::LockRefused => Input::Denied,
            Signal::LocksListed => {
                let (held, writers) = (
                    detail.unchecked_ref::<LockSnapshot>().held(),
                    self.name_of(&"writers".into()),
                );
                (held.iter().filter(|lock| is_named(lock, &writers)).count() == 1)
                    .then_some(Input::Alone { run })?
            }
            Signal::Attached => Input::Attached(peer),
            Signal::Gone => Input::Gone(peer),
            Signal::Message => {
                *bytes =
                    detail.unchecked_ref::<MessageEvent>().data().dyn_ref::<Uint8Array>()?.to_vec();
                Input::Message { channel: peer, bytes }
            }
            // A page that is not kept loses its locks anyway, and may yet make a last write.
            Signal::PageHidden => detail
                .unchecked_ref::<PageTransitionEvent>()
                .persisted()
                .then_some(Input::Suspend { leaves: true })?,
            Signal::PageFrozen => Input::Suspend { leaves: false },
            Signal::PageResumed => Input::Resume,
            Signal::StoreCreated => {
                Store::create(subject.unchecked_ref());
                return None;
            }
            Signal::StoreOpened => {
                self.store.opened(subject.unchecked_ref());
                return None;
            }
            Signal::StoreClosed => Input::StoreClosed,
            Signal::StoreFailed => Input::Stored { run, outcome: Err(StorageError::Unavailable) },
            Signal::TransactionEnded => Input::Stored {
                run,
                outcome: Store::outcome(subject.unchecked_ref(), detail.unchecked_ref()),
            },
        })
    }

    fn name_of(&self, suffix: &JsValue) -> JsString {
        self.name.concat(suffix)
    }

    /// Asks for a lock, and keeps it, or the place in its queue, until `group` is aborted.
    fn lock(&self, suffix: &JsValue, mode: Mode, group: f64, signal: Signal, id: u64) {
        let abort = self.controller(group).signal();
        let kept = match signal {
            Signal::Gone => JsValue::NULL,
            _ => Promise::new(&mut |end, _| {
                _ = abort.add_event_listener_with_callback("abort", &end)
            })
            .into(),
        };
        let options = match mode {
            Mode::Exclusive => object(&[("signal", &abort)]),
            Mode::Steal => object(&[("steal", &JsValue::TRUE)]),
            Mode::Shared => object(&[("signal", &abort), ("mode", &"shared".into())]),
        };
        let claim = if matches!(signal, Signal::OwnerLock) { id } else { 0 };
        let on_grant = self.dispatch.about(signal, id, &kept);
        sys::request_lock(&self.name_of(suffix), &options, &on_grant)
            .then(&JsValue::NULL, &self.dispatch.plain(Signal::LockRefused, claim));
    }

    fn controller(&self, group: f64) -> AbortController {
        let key = group.into();
        if !self.handles.has(&key) {
            self.handles.set(&key, &AbortController::new().map_or_else(|error| error, Into::into));
        }
        self.handles.get(&key).unchecked_into()
    }

    fn remove<T: JsCast>(&self, key: f64) -> Option<T> {
        let handle = self.handles.get(&key.into());
        self.handles.delete(&key.into()).then(|| handle.unchecked_into())
    }

    fn abort(&self, group: f64) {
        self.remove(group).inspect(|controller: &AbortController| controller.abort());
    }
}

impl Host for Browser {
    fn now(&self) -> i64 {
        Date::now() as i64
    }

    fn new_engine(&mut self) -> Engine {
        let mut engine = Engine::new(engine_options(self.room, None));
        seed(&mut engine);
        engine
    }

    fn claim(&mut self, claim: u32, steal: bool) {
        self.claim = claim;
        self.lock(
            &"owner".into(),
            if steal { Mode::Steal } else { Mode::Exclusive },
            CLAIM,
            Signal::OwnerLock,
            claim.into(),
        );
    }

    fn release(&mut self) {
        self.claim = 0;
        self.abort(CLAIM);
    }

    fn ask_if_alone(&mut self, run: u32) {
        sys::query_locks().then(
            &self.dispatch.plain(Signal::LocksListed, run.into()),
            &self.dispatch.plain(Signal::LockRefused, 0),
        );
    }

    fn store(&mut self, run: u32, request: Request) {
        self.store.request(run, request);
    }

    fn close_store(&mut self) {
        self.store.close();
    }

    fn attach(&mut self, peer: PeerId) {
        self.lock(&(peer as f64).into(), Mode::Exclusive, -(peer as f64), Signal::Attached, peer);
    }

    fn detach(&mut self, peer: PeerId) {
        self.abort(-(peer as f64));
    }

    fn watch(&mut self, peer: PeerId) {
        self.lock(&(peer as f64).into(), Mode::Shared, CLAIM, Signal::Gone, peer);
    }

    fn open_channel(&mut self, channel: PeerId) {
        let key = (channel as f64).into();
        if let Ok(opened) = BroadcastChannel::new(&String::from(self.name_of(&key))) {
            opened.set_onmessage(Some(&self.dispatch.plain(Signal::Message, channel)));
            self.handles.set(&key, &opened);
        }
    }

    fn close_channel(&mut self, channel: PeerId) {
        self.remove(channel as f64).inspect(|channel: &BroadcastChannel| channel.close());
    }

    fn post(&mut self, channel: PeerId, message: &[u8]) {
        // With the channel closed this throws, which is no more than a lost message.
        _ = self
            .handles
            .get(&(channel as f64).into())
            .unchecked_ref::<BroadcastChannel>()
            .post_message(&Uint8Array::from(message));
    }
}
