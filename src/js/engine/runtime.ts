import type { instantiate } from '../generated/glue.js';

/** What differs between a browser, Node and a Worker. Each entry point supplies its own. */
export interface Runtime {
  /** The compiled engine. Called on every `open()` that has no `wasm` option, so it should cache. */
  loadModule(): Promise<WebAssembly.Module>;
  /** Makes an independent instance of the engine. */
  instantiate: typeof instantiate;
  /** The default `maxmemory`, in bytes. */
  maxmemory: number;
  /** The most that data may take, whatever `maxmemory` is set to. */
  ceiling: number;
}
