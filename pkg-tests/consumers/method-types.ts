/** Never run: `tsc` checks that right calls have the right types, and that wrong ones do not compile. */
import { open } from 'redlet';
import { commands } from 'redlet/commands';

type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
declare function expectType<Expected>(): <Actual>(
  value: Actual,
  ...mismatch: Same<Actual, Expected> extends true ? [] : [never]
) => void;

interface User {
  name: string;
  visits: number;
}
declare const user: User;
declare const keys: string[];
declare const bytes: Uint8Array;

const db = await open();

// Replies
expectType<string | null>()(await db.get('k'));
expectType<Uint8Array | null>()(await db.getBuffer(bytes));
expectType<Record<string, string>>()(await db.hgetall('k'));
expectType<Record<string, Uint8Array>>()(await db.hgetallBuffer('k'));
expectType<Array<string | null>>()(await db.mget('a', 'b'));
expectType<[string, string[]]>()(await db.scan(0, 'COUNT', 10, 'MATCH', 'a*'));
expectType<[string, string] | null>()(await db.blpop('a', 'b', 0));
expectType<string>()(await db.typeBuffer('k'));
expectType<number>()(db.sync.incr('k'));
expectType<bigint>()(await (await open({ integers: 'bigint' })).incr('k'));
expectType<string>()(commands[0].syntax);

// Replies that follow the options
expectType<'OK'>()(await db.set('k', 'v', 'EX', 30));
expectType<'OK' | null>()(await db.set('k', 'v', 'NX', 'PX', 30));
expectType<'OK' | null>()(await db.set('k', 1, 'px', 30, 'nx'));
expectType<string | null>()(await db.set('k', bytes, 'GET', 'KEEPTTL', 'XX'));
expectType<string | null>()(await db.lpop('k'));
expectType<string[] | null>()(await db.lpop('k', 2));
expectType<number>()(await db.zadd('k', 'NX', 'CH', 1, 'a', 2, 'b'));
expectType<string | null>()(await db.zadd('k', 'INCR', 1, 'a'));

// Forms of arguments
db.hset('k', user);
db.hset('k', new Map([['a', 1]]));
db.hset('k', 'a', 1, 'b', bytes);
db.mset({ a: 1, b: 2n });
db.del(keys);
db.del(...keys);
db.brpop(keys, 0);
db.brpop(...keys, 0);
db.zrangebyscore('k', '-inf', '(5', 'LIMIT', 0, 10, 'WITHSCORES');
db.zunionstore('out', 2, 'a', 'b', 'WEIGHTS', 1, 2, 'AGGREGATE', 'MAX');
db.hexpire('k', 10, 'NX', 'FIELDS', 1, 'a');
db.xadd('k', 'MAXLEN', '~', 100, '*', 'a', 1);
db.xreadgroup('GROUP', 'g', 'c', 'BLOCK', 0, 'COUNT', 1, 'STREAMS', 'k', '>');
db.geosearch('k', 'FROMLONLAT', 1, 2, 'BYRADIUS', 5, 'km', 'WITHDIST', 'COUNT', 3, 'ASC');
db.bitfield('k', 'OVERFLOW', 'SAT', 'INCRBY', 'u8', 0, 1, 'GET', 'u8', 0);
db.object('ENCODING', 'k');
db.config('set', 'maxmemory', '1mb');
db.multi().set('k', 'v', 'EX', 1).incr('n').exec();

// Callbacks
db.get('k', (_, value) => expectType<string | null | undefined>()(value));
db.set('k', 'v', 'EX', 1, (_, reply) => expectType<'OK' | undefined>()(reply));
db.del('a', 'b', (_, count) => expectType<number | undefined>()(count));

// @ts-expect-error: no key
db.get();
// @ts-expect-error: one key only
db.get('a', 'b');
// @ts-expect-error: no value
db.set('k');
// @ts-expect-error: an object is no value
db.set('k', { a: 1 });
// @ts-expect-error: nor is undefined
db.rpush('k', undefined);
// @ts-expect-error: EX needs its seconds
db.set('k', 'v', 'EX');
// @ts-expect-error: no such option
db.set('k', 'v', 'EXPIRE', 30);
// @ts-expect-error: these exclude each other
db.set('k', 'v', 'NX', 'XX');
// @ts-expect-error: a nested object is no value
db.hset('k', { user });
// @ts-expect-error: no such direction
db.lmove('a', 'b', 'LEFT', 'UP');
// @ts-expect-error: no such subcommand
db.object('COLOUR', 'k');
// @ts-expect-error: a flag is no number
db.expire('k', true);
