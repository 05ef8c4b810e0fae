/** `redlet/cloudflare` outside a Worker, where `restHandler` alone works. */
import type { Connect } from '../cloudflare/connect.js';
import type { RedletObjectClass } from '../cloudflare/object.js';

function needsWorkers(): never {
  throw new Error("connect and RedletObject run only in Cloudflare Workers, bundled with the 'workerd' condition");
}

export * from './cloudflare-api.js';
export const connect: Connect = needsWorkers;
/** The Durable Object that runs the engine. Export it from the Worker, and give it SQLite storage. */
export const RedletObject = needsWorkers as unknown as RedletObjectClass;
