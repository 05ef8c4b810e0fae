/** What Redlet is measured against. Each has ioredis's methods, so one piece of code drives them all. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createRequire } from 'node:module';
import { type AddressInfo, createServer } from 'node:net';
import { Redis } from 'ioredis';
import { createInMemoryClient } from 'js-redis-server';
import { findProgram, scratchFolder } from '../support/paths.ts';
import type { Contender } from './measure.ts';

// biome-ignore lint/suspicious/noExplicitAny: the peers' own types disagree, and some lack the newer commands.
export type Driver = Record<string, (...args: any[]) => any>;

const PIPELINE_LENGTH = 1000;

export function ioredisMock(): Driver {
  return new (createRequire(import.meta.url)('ioredis-mock'))();
}

/** Its own socketless client, which is the fastest way to it. */
export async function jsRedisServer(methods: string[]): Promise<Driver> {
  const client = await createInMemoryClient();
  const text = (arg: unknown) => (typeof arg === 'number' ? String(arg) : (arg as string));
  return Object.fromEntries(
    methods.map((name) => [name, (...args: unknown[]) => client.command(name, ...args.map(text))]),
  );
}

export function connect(port: number): Driver {
  const client = new Redis(port, '127.0.0.1');
  // ioredis has no methods for the newest commands until it is told of them.
  for (const name of ['delex', 'digest', 'increx', 'msetex']) client.addBuiltinCommand(name);
  return client as unknown as Driver;
}

export async function freePort(): Promise<number> {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), 'close');
  return port;
}

/** Starts a server that prints `ready` once it listens, and ends it with this process. */
export async function startServer(program: string, args: string[], ready: string): Promise<void> {
  const server = spawn(program, args, { cwd: scratchFolder(), stdio: ['ignore', 'pipe', 'inherit'] });
  process.once('exit', () => server.kill());
  await new Promise((resolve, reject) => {
    server.stdout.on('data', (text) => String(text).includes(ready) && resolve(undefined));
    server.once('exit', () => reject(new Error(`${program} stopped`)));
  });
}

/** Starts Redis on loopback, and gives its port. The suite must end with `process.exit()`. */
export async function startRedis(): Promise<number> {
  const port = await freePort();
  const args = ['--port', `${port}`, '--bind', '127.0.0.1', '--save', ''];
  await startServer(findProgram('REDIS_SERVER', ['redis-server']), args, 'Ready to accept');
  return port;
}

/** A contender that sends its calls in pipelines. */
export function pipelined(db: Driver, call: (db: Driver, index: number) => unknown): Contender {
  let next = 0;
  return {
    async run(count) {
      for (const end = next + count; next < end; ) {
        const pipeline = db.pipeline();
        for (const last = Math.min(end, next + PIPELINE_LENGTH); next < last; next++) call(pipeline, next);
        const [error] = (await pipeline.exec()).at(-1);
        if (error) throw error;
      }
    },
  };
}
