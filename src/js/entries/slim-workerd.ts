import { instantiate } from '../generated/slim/glue.js';
import module from '../generated/slim/redlet.wasm';
import { createOpen } from '../open.js';
import { workerdRuntime } from './runtimes.js';

export * from './api.js';
export const open = createOpen(workerdRuntime(instantiate, module));
