/** Awaited commands of every family, beside each peer. */
import { open } from 'redlet';
import { commands } from 'redlet/commands';
import { CASES, type Case, KEYS, setUp } from '../cases.ts';
import { awaited, type Contender, geometricMean, race } from '../measure.ts';
import { connect, type Driver, ioredisMock, jsRedisServer, pipelined, startRedis } from '../peers.ts';
import { isChosen, printTable, speedTarget } from '../report.ts';

const redis = connect(await startRedis());
const DRIVERS: Record<string, Driver> = {
  Redlet: (await open()) as unknown as Driver,
  'ioredis-mock': ioredisMock(),
  'js-redis-server': await jsRedisServer(commands.map(({ name }) => name.toLowerCase())),
  Redis: redis,
  'Redis, pipelined': redis,
};

/** A peer that lacks the command sits the case out. */
async function contender(name: string, each: Case): Promise<Contender | undefined> {
  const db = DRIVERS[name];
  const call = await setUp(db, each)
    .then(async (call) => {
      await call(db, 0);
      return call;
    })
    .catch((error) => (name === 'Redlet' ? Promise.reject(error) : undefined));
  if (!call) return undefined;
  const { run } = name.endsWith('pipelined') ? pipelined(db, call) : awaited((index) => call(db, index));
  let next = 0;
  const prepare = async (count: number) => {
    const refills = [];
    for (const end = next + count; next < end; next++) refills.push(each.refill?.(db, KEYS[next % 64], next));
    await Promise.all(refills);
  };
  return { run, prepare: each.refill && prepare };
}

const results = [];
for (const each of CASES.filter(({ family, name }) => isChosen(family, name.split(/[ ,]/)[0]))) {
  const contenders: Record<string, Contender> = {};
  for (const name of Object.keys(DRIVERS)) {
    const ready = await contender(name, each);
    if (ready) contenders[name] = ready;
  }
  const { Redlet, ...peers } = await race(contenders, { roundMs: each.roundMs });
  const ratio = Object.keys(peers).length > 0 ? Math.min(...Object.values(peers)) / Redlet : undefined;
  results.push({ each, ratio, row: { command: each.name, 'times the fastest': ratio, Redlet, ...peers } });
}
printTable(
  'Awaited commands, ns a call',
  results.map(({ row }) => row),
);

const compared = results.flatMap(({ each, ratio }) => (ratio === undefined ? [] : [{ ...each, ratio }]));
for (const [what, least, copies] of [
  ['Each command that replies with one value', 2, false],
  ['Each reply of many strings; 400 B values', 1, true],
] as const) {
  const ranked = compared.filter((each) => !!each.copies === copies).sort((a, b) => a.ratio - b.ratio);
  const misses = ranked.filter(({ ratio }) => ratio < least).length;
  if (ranked.length > 0)
    speedTarget(what, least, ranked[0].ratio, `${ranked[0].name}; ${misses} of ${ranked.length} below`);
}
speedTarget('All commands, geometric mean', 3, geometricMean(compared.map(({ ratio }) => ratio)));
process.exit();
