/**
 * This context's part in a named database: the JavaScript side of `src/web/tabs/`.
 *
 * Each call into wasm, the browser's callbacks too, goes through `ask`. After a trap it lets go of
 * every lock and starts a new instance, so that the data is loaded again, here or in another tab.
 */
import type { Command } from '../client/command.js';
import { WAITING } from '../client/local-transport.js';
import { Alarm } from '../engine/alarm.js';
import { FrameWriter } from '../engine/frame.js';
import type { Runtime } from '../engine/runtime.js';
import { EngineWindow } from '../engine/window.js';
import type { TabNode } from '../generated/glue.js';
import { records } from './records.js';
import { StorageError } from './storage-error.js';

/** A connection, as the node sees it. */
export interface Member {
  /** Connects to a new instance, and gives its id there. */
  connect(node: TabNode): number;
  take(event: number, window: EngineWindow, node: TabNode): void;
  ownerChanged(isOwner: boolean): void;
  /** The instance trapped. Unless that `isFinal`, `connect` follows. */
  interrupt(error: StorageError, isFinal: boolean): void;
}

/** The last event of a connection. */
export const ENDED = 10;
const READY = 6;

const DECLINED = 0;
const WANTS_TICK = 2;

/** With this many traps before any client is ready, it is the stored data that causes them. */
const MOST_TRAPS = 3;
const SHARED_CHANNEL = 0;
const TOO_LONG = new RangeError();

const tick = (node: TabNode): void => node.tick();

type Handle = BroadcastChannel | IDBDatabase | AbortController;

interface Wasm {
  readonly node: TabNode;
  readonly window: EngineWindow;
  readonly frame: FrameWriter;
  readonly handles: Map<unknown, Handle>;
  readonly crashNotice: Uint8Array;
}

export class Node {
  isOwner = false;
  /** Resolves once the last client has ended, and the locks are free. */
  readonly finished: Promise<void>;
  readonly #instantiate: () => Wasm;
  readonly #members = new Map<number, Member>();
  readonly #alarm = new Alarm(() => this.#ring(), true);
  #wasm: Wasm | undefined;
  #finish!: () => void;
  #deadline = Number.POSITIVE_INFINITY;
  #willFlush = false;
  #traps = 0;

  constructor(runtime: Runtime, module: WebAssembly.Module, name: string) {
    this.finished = new Promise((resolve) => {
      this.#finish = resolve;
    });
    this.#instantiate = () => {
      const { bindings, exports } = runtime.instantiate(module);
      const dispatch = (signal: number, id: number, subject: unknown, detail: unknown) => {
        if (this.#wasm?.node === node) this.#step(() => node.handle(signal, id, subject, detail));
        return subject;
      };
      const handles = new Map();
      const node: TabNode = new bindings.TabNode(name, runtime.maxmemory, dispatch, handles, records, runtime.ceiling);
      const crashNotice = node.crash_notice();
      const window = new EngineWindow(exports.memory, node.window());
      const frame = new FrameWriter(window.refresh(), () => {
        throw TOO_LONG;
      });
      return { node, window, frame, handles, crashNotice };
    };
    this.#wasm = this.#instantiate();
  }

  get hasMembers(): boolean {
    return this.#members.size > 0;
  }

  add(member: Member): void {
    this.ask((node) => this.#members.set(member.connect(node), member));
  }

  /** Calls the instance. What that queues is sent at the end of the tick, together. */
  ask(call: (node: TabNode) => void): void {
    this.#guard(call);
    if (this.#willFlush) return;
    this.#willFlush = true;
    queueMicrotask(() => {
      this.#willFlush = false;
      this.#step();
    });
  }

  /** Runs a read-only command here and now, if no I/O is needed. Else it gives `WAITING`. */
  read(peer: number, command: Command, args: readonly unknown[], shape: number): unknown {
    if (!this.isOwner || !this.#wasm) return WAITING;
    const { node, window, frame } = this.#wasm;
    let outcome = DECLINED;
    try {
      if (window.isStale) frame.bytes = window.refresh();
      frame.begin(args.length);
      if (frame.values(args) >= 0) return WAITING;
    } catch {
      // The ordinary path has room for any argument, and reports those that are invalid.
      return WAITING;
    }
    try {
      outcome = node.read(peer, command.number);
    } catch (error) {
      throw this.#recover(error);
    }
    if (outcome === DECLINED) return WAITING;
    if (window.isStale) frame.bytes = window.refresh();
    try {
      return window.decode(shape);
    } finally {
      if (outcome === WANTS_TICK) this.ask(tick);
    }
  }

  #step(first?: (node: TabNode) => void): void {
    this.#guard((node) => {
      first?.(node);
      // A hidden tab's timers are late, but its messages are not.
      if (Date.now() >= this.#deadline) {
        this.#deadline = Number.POSITIVE_INFINITY;
        node.tick();
      }
      node.flush();
      this.#deliver(this.#wasm!);
      if (node.is_finished()) this.#stop();
      else this.#setAlarm(node.deadline());
    });
  }

  #deliver({ node, window, frame }: Wasm): void {
    if (this.isOwner !== node.is_owner()) this.#setOwner(!this.isOwner);
    for (let event = node.next_event(); event !== 0; event = node.next_event()) {
      const peer = node.event_peer();
      const member = this.#members.get(peer);
      if (event === READY) this.#traps = 0;
      if (event === ENDED) this.#members.delete(peer);
      if (window.isStale) frame.bytes = window.refresh();
      member?.take(event, window, node);
    }
  }

  #setOwner(isOwner: boolean): void {
    this.isOwner = isOwner;
    for (const member of this.#members.values()) member.ownerChanged(isOwner);
  }

  /** A timer that is too early does no harm, and most deadlines move away before they come. */
  #setAlarm(deadline: number): void {
    if (deadline >= this.#deadline) return;
    this.#deadline = deadline;
    this.#alarm.set(deadline - Date.now());
  }

  #ring(): void {
    this.#deadline = Number.POSITIVE_INFINITY;
    this.#step(tick);
  }

  #guard(call: (node: TabNode) => void): void {
    try {
      if (this.#wasm) call(this.#wasm.node);
    } catch (error) {
      this.#recover(error);
    }
  }

  #recover(cause: unknown): StorageError {
    const error = new StorageError('INTERRUPTED', { cause });
    const { handles, crashNotice } = this.#wasm!;
    (handles.get(SHARED_CHANNEL) as BroadcastChannel | undefined)?.postMessage(crashNotice);
    this.#release();
    if (this.isOwner) this.#setOwner(false);
    const members = [...this.#members.values()];
    const isFinal = ++this.#traps >= MOST_TRAPS || members.length === 0;
    this.#members.clear();
    for (const member of members) member.interrupt(error, isFinal);
    if (isFinal) {
      this.#finish();
    } else {
      this.#wasm = this.#instantiate();
      for (const member of members) this.add(member);
    }
    return error;
  }

  #stop(): void {
    this.#release();
    this.#finish();
  }

  #release(): void {
    for (const handle of this.#wasm!.handles.values()) {
      if ('abort' in handle) handle.abort();
      else handle.close();
    }
    this.#wasm = undefined;
    this.#alarm.clear();
    this.#deadline = Number.POSITIVE_INFINITY;
  }
}
