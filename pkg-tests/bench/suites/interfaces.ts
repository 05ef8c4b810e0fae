/** The same commands through each way in to an in-memory database, and over a socket beside Redis. */
import { join } from 'node:path';
import { open } from 'redlet';
import InProcess from 'redlet/ioredis';
import { PACKAGE } from '../../support/paths.ts';
import { CASES, setUp } from '../cases.ts';
import { awaited, race } from '../measure.ts';
import { connect, type Driver, freePort, ioredisMock, pipelined, startRedis, startServer } from '../peers.ts';
import { isChosen, printTable } from '../report.ts';

const NAMES = ['GET', 'SET', 'HGETALL of 12', 'LRANGE of 100', 'SADD', 'ZINCRBY, 5,000', 'SETBIT', 'XRANGE of 10'];

const port = await freePort();
await startServer(process.execPath, [join(PACKAGE, 'dist/cli.js'), 'serve', '--port', `${port}`], `${port}`);
const redlet = await open();
const [db, sync, inProcess] = [redlet, redlet.sync, new InProcess()] as unknown as Driver[];
const [mock, served, redis] = [ioredisMock(), connect(port), connect(await startRedis())];

const rows = [];
for (const each of CASES.filter(({ name, family }) => NAMES.includes(name) && isChosen(family))) {
  const [call] = await Promise.all([db, inProcess, mock, served, redis].map((driver) => setUp(driver, each)));
  const times = await race({
    awaited: awaited((index) => call(db, index)),
    'db.sync': {
      run: (count) => {
        for (let index = 0; index < count; index++) call(sync, index);
      },
    },
    pipeline: pipelined(db, call),
    'ioredis-mock pipeline': pipelined(mock, call),
    'redlet/ioredis': awaited((index) => call(inProcess, index)),
    'ioredis-mock': awaited((index) => call(mock, index)),
    socket: awaited((index) => call(served, index)),
    Redis: awaited((index) => call(redis, index)),
    'socket, pipelined': pipelined(served, call),
    'Redis, pipelined': pipelined(redis, call),
  });
  rows.push({ command: each.name, ...times });
}
printTable('Each interface, ns a command', rows);
process.exit();
