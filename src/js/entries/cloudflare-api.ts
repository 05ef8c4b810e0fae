export type { ConnectOptions } from '../cloudflare/connect.js';
export type { ObjectNamespace } from '../cloudflare/platform.js';
export { type RestOptions, restHandler } from '../cloudflare/rest.js';
