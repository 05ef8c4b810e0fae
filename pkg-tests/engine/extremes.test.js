// Every number of every command takes its extremes, in the 32-bit build that ships. The calls come from
// the commands' declared syntax, so a new command or option joins by itself.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { ReplyError } from 'redlet';
import { commands } from 'redlet/commands';
import { openFor } from '../client/support.js';

const MAX_WASM_BYTES = 64 * 2 ** 20;
const NOW = 1_700_000_000_000;

const INTEGERS = [0n, 2n ** 31n, 2n ** 32n, 2n ** 53n, 2n ** 63n, 2n ** 64n].flatMap((edge) =>
  [edge - 1n, edge, edge + 1n].flatMap((number) => [number, -number]),
);
const EXTREMES = [...new Set(INTEGERS.map(String)), 'inf', '-inf', 'nan', '1.7976931348623157e308', '5e-324'];
/** Each pair of numbers in a call takes these together, as a range's two ends or an offset and a count do. */
const PAIRED = ['0', '-1', '4294967295', '9223372036854775807', '-9223372036854775808'];

/** Numbers that are declared as text, because they have other forms too. */
const NUMERIC_TEXT = /^(start|stop|end|min|max|offset|cursor|threshold|id|(last|max-deleted)-id)$/;

const LEXICAL = { min: '-', max: '+' };

/** A fitting value for an argument, by the command, its family, or the argument's name alone. */
const ORDINARY = {
  any: { encoding: 'i64', 'error-rate': '0.01', capacity: '100', cursor: '0', start: '0', min: '0' },
  stream: { id: '1', start: '-', end: '+', 'min-idle-time': '0', 'last-id': '500', 'entries-added': '500' },
  scripting: { script: 'return 1', numkeys: '0' },
  xadd: { id: '500' },
  'xgroup|create': { group: 'new' },
  'bf.reserve': { key: 'new' },
  'bf.insert': { key: 'new' },
  restore: { key: 'new' },
  copy: { source: 'k' },
  zrangebylex: LEXICAL,
  zrevrangebylex: LEXICAL,
};

/** What makes the key `k` for a family, from the numbers 1 to n. */
const list = (numbers) => [['rpush', 'k', numbers]];
const string = (numbers) => [['set', 'k', '1'.repeat(numbers.length)]];
const FIXTURES = {
  string,
  bitmap: string,
  list,
  generic: list,
  set: (numbers) => [['sadd', 'k', numbers]],
  hash: (numbers) => [['hset', 'k', numbers.flatMap((n) => [n, n])]],
  'sorted-set': (numbers) => [['zadd', 'k', numbers.flatMap((n) => [n, n])]],
  geo: (numbers) => [['geoadd', 'k', numbers.flatMap((n) => [n, n, n])]],
  stream: (numbers) => [
    ...numbers.map((n) => ['xadd', 'k', n, 'f', n]),
    ['xgroup', 'create', 'k', '1', '0'],
    ['xreadgroup', 'group', '1', '1', 'count', 2, 'streams', 'k', '>'],
  ],
};

/** Settings that take even a few elements out of the packed encodings, and spread them over several nodes. */
const UNPACKED = [
  ...['hash', 'set', 'zset'].flatMap((type) => [`${type}-max-listpack-entries`, 0]),
  ...['set-max-intset-entries', 0, 'list-max-listpack-size', 2, 'stream-node-max-entries', 2],
];

const isNumber = (node) => node.type === 'integer' || node.type === 'float' || NUMERIC_TEXT.test(node.name ?? '');
const shortest = (nodes) =>
  nodes.filter((node) => !node.optional).flatMap((node) => (node.choices ? shortest(node.choices[0]) : [node]));

/** The shortest form of a syntax, and one more for each option and choice in it. */
function forms(nodes) {
  const variants = nodes.flatMap((node, index) =>
    (node.choices?.flatMap(forms) ?? [[node]]).map((form) => [
      ...shortest(nodes.slice(0, index)),
      ...form,
      ...shortest(nodes.slice(index + 1)),
    ]),
  );
  return [shortest(nodes), ...variants];
}

/** Every call to make of a command, as lines of words. */
function callsOf({ name, group, arguments: syntax }) {
  const values = { ...ORDINARY.any, ...ORDINARY[group], ...ORDINARY[name] };
  const word = (node) =>
    node.token ?? values[node.name] ?? (node.type !== 'key' ? '1' : node.name === 'destination' ? 'new' : 'k');
  // Some options, such as a sorted set's LIMIT, are valid only beside another.
  const extra = { zrange: ['BYSCORE'], zrangestore: ['BYSCORE'] }[name];
  const calls = new Set();
  for (const form of forms(syntax)) {
    const words = form.map(word);
    const places = form.flatMap((node, index) => (isNumber(node) ? [index] : []));
    const changed = places.flatMap((place) => [
      ...EXTREMES.map((value) => words.with(place, value)),
      ...places
        .filter((other) => other > place)
        .flatMap((other) => PAIRED.flatMap((a) => PAIRED.map((b) => words.with(place, a).with(other, b)))),
    ]);
    for (const args of changed) {
      calls.add([...name.split('|'), ...args].join('\t'));
      if (extra) calls.add([name, ...args, ...extra].join('\t'));
    }
  }
  return [...calls].map((call) => call.split('\t'));
}

/** Whether a call got a reply, or began to wait. The one other outcome allowed is an error reply. */
function attempt(sync, words) {
  try {
    sync.call(...words);
    return true;
  } catch (error) {
    if (error instanceof ReplyError) return false;
    if (error.message.startsWith('db.sync cannot wait')) return true;
    throw new Error(`${words.join(' ')}: ${error.message}`, { cause: error });
  }
}

/** The DUMP of a family's key. */
function fixture(sync, group) {
  sync.flushall();
  for (const words of (FIXTURES[group] ?? string)([1, 2, 3, 4, 5])) sync.call(...words);
  return sync.dumpBuffer('k');
}

/** A pause would hold back the calls after it. The others' `min` and `max` are not numbers. */
const SKIPPED = ['client|pause', 'zlexcount', 'zremrangebylex'];
/** No script or function is loaded, and no extreme is a version of the protocol. */
const NEVER_SUCCEED = /^(evalsha|fcall|hello)/;

for (const [encoding, settings] of [
  ['packed', undefined],
  ['unpacked', UNPACKED],
]) {
  test(`extreme numbers get a reply or an error from ${encoding} values, in bounded memory`, async (t) => {
    const { sync } = await openFor(t, { maxmemory: '2mb', now: () => NOW });
    if (settings) sync.call('config', 'set', settings);
    for (const command of commands) {
      const calls = callsOf(command);
      if (calls.length === 0 || SKIPPED.includes(command.name)) continue;
      const payload = fixture(sync, command.group);
      let accepted = 0;
      for (const words of calls) {
        if (command.name === 'restore') words[3] = payload;
        sync.select(0);
        sync.flushall();
        sync.restore('k', 0, payload);
        if (!attempt(sync, words)) continue;
        accepted++;
        // What an extreme number left behind must be fit to store and to load.
        for (const key of command.flags.includes('write') ? sync.keys('*') : []) {
          assert.ok(attempt(sync, ['restore', 'copy', 0, sync.dumpBuffer(key), 'replace']), words.join(' '));
        }
      }
      assert.ok(accepted > 0 || NEVER_SUCCEED.test(command.name), `no call of ${command.name} was valid`);
      const wasmBytes = Number(/used_memory_rss:(\d+)/.exec(sync.info('memory'))[1]);
      assert.ok(wasmBytes < MAX_WASM_BYTES, `${command.name} took wasm memory to ${wasmBytes} bytes`);
    }
  });
}
