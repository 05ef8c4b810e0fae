import { type ServeOptions, type Server, startServer } from '../node/serve.js';
import { open } from './index.js';

export type { ServeOptions, Server };

/** Serves a new in-memory database over RESP, for redis-cli and any Redis client. */
export function serve(options: ServeOptions = {}): Promise<Server> {
  return startServer(open, options);
}
