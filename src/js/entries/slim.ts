import { instantiate } from '../generated/slim/glue.js';
import { WASM_TEXT } from '../generated/slim/wasm-text.js';
import { createOpen } from '../open.js';
import { embeddedRuntime } from './runtimes.js';

export * from './api.js';
export const open = createOpen(embeddedRuntime(instantiate, WASM_TEXT));
