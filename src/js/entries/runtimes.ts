import type { Runtime } from '../engine/runtime.js';
import { decodeWasmText } from './wasm-text.js';

const MEBIBYTE = 2 ** 20;

/** Node and browsers, which compile the wasm from text on the first `open()`. */
export function embeddedRuntime(instantiate: Runtime['instantiate'], wasmText: string): Runtime {
  let module: Promise<WebAssembly.Module> | undefined;
  const isServer = typeof process === 'object' && process.versions?.node !== undefined;
  return {
    instantiate,
    loadModule() {
      module ??= WebAssembly.compile(decodeWasmText(wasmText));
      return module;
    },
    // A phone's browser ends a page well before wasm's 4 GiB.
    maxmemory: (isServer ? 1024 : 256) * MEBIBYTE,
    // The rest of the 4 GiB is for a reply of the same size, a request and what the allocator loses.
    ceiling: 1536 * MEBIBYTE,
  };
}

/** Cloudflare Workers, which may not compile wasm at run time, and have 128 MB for everything. */
export function workerdRuntime(instantiate: Runtime['instantiate'], module: WebAssembly.Module): Runtime {
  return { instantiate, loadModule: async () => module, maxmemory: 32 * MEBIBYTE, ceiling: 64 * MEBIBYTE };
}
