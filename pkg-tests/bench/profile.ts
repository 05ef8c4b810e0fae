/**
 * Where the time of some cases goes: `node pkg-tests/bench/profile.ts GET 'LRANGE of 100'`. The engine's
 * functions have names if REDLET_WASM is the path of a build that kept them.
 */
import { readFileSync } from 'node:fs';
import { Session } from 'node:inspector/promises';
import { open } from 'redlet';
import { CASES, setUp } from './cases.ts';
import { awaited, race } from './measure.ts';
import type { Driver } from './peers.ts';
import { figure, isChosen, printTable } from './report.ts';

const wasm = process.env.REDLET_WASM && readFileSync(process.env.REDLET_WASM);
const db = (await open(wasm ? { wasm } : {})) as unknown as Driver;
const session = new Session();
session.connect();
await session.post('Profiler.enable');
await session.post('Profiler.setSamplingInterval', { interval: 200 });

for (const each of CASES.filter(({ name }) => isChosen(name))) {
  const call = await setUp(db, each);
  const contenders = { Redlet: awaited((index) => call(db, index)) };
  const { Redlet } = await race(contenders);
  await session.post('Profiler.start');
  await race(contenders, { rounds: 30 });
  const { nodes } = (await session.post('Profiler.stop')).profile;
  const hits = new Map<string, number>();
  for (const { callFrame, hitCount = 0 } of nodes) {
    const name = `${callFrame.url.startsWith('wasm') ? 'wasm' : 'JS'}: ${callFrame.functionName.replace(/::h\w{16}.*/, '').slice(-70)}`;
    hits.set(name, (hits.get(name) ?? 0) + hitCount);
  }
  const total = [...hits.values()].reduce((sum, count) => sum + count);
  const rows = [...hits].sort((a, b) => b[1] - a[1]).map(([name, count]) => ({ name, '%': (100 * count) / total }));
  printTable(
    `${each.name}: ${figure(Redlet)} ns`,
    rows.filter((row) => row['%'] >= 2),
  );
}
