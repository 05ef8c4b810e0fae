import { createConnect } from '../cloudflare/connect.js';
import { defineObject } from '../cloudflare/object.js';
import { instantiate } from '../generated/glue.js';
import module from '../generated/redlet.wasm';
import { workerdRuntime } from './runtimes.js';

const wasm = { ...workerdRuntime(instantiate, module), instantiate: () => instantiate(module) };

export * from './cloudflare-api.js';
export const connect = /* @__PURE__ */ createConnect(wasm);
/** The Durable Object that runs the engine. Export it from the Worker, and give it SQLite storage. */
export const RedletObject = /* @__PURE__ */ defineObject(wasm);
