import { readFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import type { ServeOptions, Server } from './serve.js';

const USAGE = `Usage: redlet serve [options]

Runs a Redis-compatible server whose data is in memory.

  --port N                 The TCP port (default 6379; 0 picks a free one)
  --host ADDRESS           The address to listen on (default 127.0.0.1); any but loopback needs a password
  --socket PATH            Listen on a Unix socket instead
  --password TEXT          What clients must give to AUTH; or set REDLET_PASSWORD, which ps does not show
  --load FILE              Start with the contents of a dump.rdb, which is only read
  --maxmemory SIZE         The limit on data, such as 256mb (default 1gb)
  --maxmemory-policy NAME  What happens at the limit, such as allkeys-lru (default noeviction)
  -h, --help               Show this text`;

function parse(args: string[]): ServeOptions | 'help' {
  const text = { type: 'string' } as const;
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: {
      port: text,
      host: text,
      socket: text,
      password: text,
      load: text,
      maxmemory: text,
      'maxmemory-policy': text,
      help: { type: 'boolean', short: 'h' },
    },
  });
  if (values.help) return 'help';
  if (positionals.join(' ') !== 'serve') throw new Error(`Expected the command "serve"\n\n${USAGE}`);
  if (!/^\d+$/.test(values.port ?? '0')) throw new Error(`--port takes a number, not "${values.port}"`);
  return {
    port: values.port === undefined ? undefined : Number(values.port),
    host: values.host,
    path: values.socket,
    password: values.password ?? process.env.REDLET_PASSWORD,
    snapshot: values.load === undefined ? undefined : readFileSync(values.load),
    maxmemory: values.maxmemory,
    maxmemoryPolicy: values['maxmemory-policy'] as ServeOptions['maxmemoryPolicy'],
  };
}

/** The `redlet` command. */
export async function main(args: string[], serve: (options: ServeOptions) => Promise<Server>): Promise<void> {
  try {
    const options = parse(args);
    if (options === 'help') return console.log(USAGE);
    const server = await serve(options);
    for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => server.close());
    console.log(`Redlet is listening on ${server.address}`);
  } catch (error) {
    console.error(`redlet: ${(error as Error).message}`);
    process.exitCode = 1;
  }
}
