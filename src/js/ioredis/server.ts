/** The engines that stand in for servers: one for each address, made on first use and kept, as a server's data is. */
import type { RedisOptions } from 'ioredis';
import { Client, type MemoryClient } from '../client/client.js';
import { LocalTransport } from '../client/local-transport.js';
import { Instance } from '../engine/instance.js';
import { embeddedRuntime } from '../entries/runtimes.js';
import { decodeWasmText } from '../entries/wasm-text.js';
import { instantiate } from '../generated/glue.js';
import { WASM_TEXT } from '../generated/wasm-text.js';

/** A global, so that the ES module and the CommonJS one, loaded side by side, see the same data. */
const SERVERS = Symbol.for('redlet.ioredis.servers');
const LOOPBACK = ['127.0.0.1', '::1'];

let module: WebAssembly.Module | undefined;

/** An embedded client of the engine at the address that the options name. */
export function serverAt(options: RedisOptions): MemoryClient {
  const scope = globalThis as { [SERVERS]?: Map<string, MemoryClient> };
  scope[SERVERS] ??= new Map();
  const address = addressOf(options);
  let server = scope[SERVERS].get(address);
  if (server === undefined || server.status === 'end') {
    server = startEngine();
    scope[SERVERS].set(address, server);
  }
  return server;
}

function addressOf({ sentinels, name, path, host, port }: RedisOptions): string {
  if (sentinels) return `sentinel ${name}`;
  if (path) return `path ${path}`;
  return `${!host || LOOPBACK.includes(host) ? 'localhost' : host.toLowerCase()}:${port}`;
}

/** As `open()`, but at once, because a constructor's `data` must be there for the next command of any instance. */
function startEngine(): MemoryClient {
  module ??= new WebAssembly.Module(decodeWasmText(WASM_TEXT));
  const instance = new Instance(embeddedRuntime(instantiate, WASM_TEXT), module);
  return new Client(new LocalTransport(instance)) as MemoryClient;
}
