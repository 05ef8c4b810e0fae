import { instantiate } from '../generated/glue.js';
import { WASM_TEXT } from '../generated/wasm-text.js';
import { createOpen } from '../open.js';
import { embeddedRuntime } from './runtimes.js';

export * from './api.js';
export const open = createOpen(embeddedRuntime(instantiate, WASM_TEXT));
