/**
 * The commands that are timed. Each case spreads its calls over 64 keys, with short values and, unless
 * it says otherwise, small collections: those favour ioredis-mock, which copies a collection to change it.
 */
import { createHash } from 'node:crypto';
import { flat } from './measure.ts';
import type { Driver } from './peers.ts';

export interface Case {
  family: string;
  name: string;
  /** It replies with many strings or a long one, which a peer in JavaScript need not copy. */
  copies?: boolean;
  /** How many keys it uses, if not all. */
  keys?: number;
  /** Longer rounds, for every contender. */
  roundMs?: number;
  /** Builds one key's value. */
  fill?: Fill;
  /** For a command that uses its data up: puts back what call `index` will take. */
  refill?: Call;
  call: Call;
}

type Fill = (db: Driver, key: string) => unknown;
type Call = (db: Driver, key: string, index: number) => unknown;

const names = (prefix: string, count: number) => Array.from({ length: count }, (_, index) => flat(prefix + index));

export const KEYS = names('app:user:10', 64);
const VALUE = flat('0123456789abcdef');
const LONG = flat('x'.repeat(400));
const FIELDS = names('field', 12);
const MEMBERS = names('member:', 100_000);
const [TEN, HUNDRED] = [MEMBERS.slice(0, 10), MEMBERS.slice(0, 100)];

const field = (index: number) => FIELDS[index % 12];
const member = (index: number, among = 100) => MEMBERS[(index * 37) % among];
const other = (index: number) => KEYS[(index + 1) & 63];
/** A name that no other call of the same round has. */
const fresh = (index: number) => MEMBERS[index % 100_000];

async function inBatches(count: number, add: (members: string[], first: number) => unknown): Promise<void> {
  for (let first = 0; first < count; first += 1000)
    await add(MEMBERS.slice(first, Math.min(count, first + 1000)), first);
}

const string: Fill = (db, key) => db.set(key, VALUE);
const volatile: Fill = (db, key) => db.set(key, VALUE, 'EX', 3600);
const hash: Fill = (db, key) => db.hset(key, ...FIELDS.flatMap((name, index) => [name, 1000 + index]));
const list: Fill = (db, key) => db.rpush(key, ...HUNDRED);
const set: Fill = (db, key) => db.sadd(key, ...HUNDRED);
const zset =
  (size: number): Fill =>
  (db, key) =>
    inBatches(size, (members, first) => db.zadd(key, ...members.flatMap((name, index) => [first + index, name])));
const places =
  (size: number): Fill =>
  (db, key) =>
    inBatches(size, (members, first) => {
      const place = (index: number) => [121 + ((index * 0.618034) % 1), 31 + ((index * 0.414214) % 1)];
      return db.geoadd(key, ...members.flatMap((name, index) => [...place(first + index), name]));
    });
const visitors =
  (size: number): Fill =>
  (db, key) =>
    inBatches(size, (members) => db.pfadd(key, ...members));
const stream: Fill = async (db, key) => {
  for (let index = 1; index <= 20; index++) await db.xadd(key, `${index}-0`, 'job', VALUE);
};

/** A fixed window, as rate limiters write it. */
const RATE_LIMIT = `local count = redis.call('INCRBY', KEYS[1], ARGV[1])
local left = redis.call('PTTL', KEYS[1])
if left < 0 then
  left = tonumber(ARGV[2])
  redis.call('PEXPIRE', KEYS[1], left)
end
return {count, left}`;
const RATE_LIMIT_SHA = createHash('sha1').update(RATE_LIMIT).digest('hex');

const FAMILIES: Record<string, Record<string, Omit<Case, 'family' | 'name'>>> = {
  string: {
    GET: { fill: string, call: (db, key) => db.get(key) },
    'GET, with an expiry': { fill: volatile, call: (db, key) => db.get(key) },
    'GET, missing': { call: (db, key) => db.get(key) },
    SET: { call: (db, key) => db.set(key, VALUE) },
    'SET EX': { call: (db, key) => db.set(key, VALUE, 'EX', 3600) },
    SETNX: { fill: string, call: (db, key) => db.setnx(key, VALUE) },
    GETSET: { fill: string, call: (db, key) => db.getset(key, VALUE) },
    INCR: { call: (db, key) => db.incr(key) },
    INCRBYFLOAT: { call: (db, key) => db.incrbyfloat(key, 0.25) },
    APPEND: { call: (db, key) => db.append(key, 'ab') },
    STRLEN: { fill: string, call: (db, key) => db.strlen(key) },
    GETRANGE: { fill: string, call: (db, key) => db.getrange(key, 2, 9) },
    'MSET of 3': { call: (db, key, index) => db.mset(key, VALUE, other(index), VALUE, other(index + 1), VALUE) },
    'MGET of 10': {
      copies: true,
      fill: string,
      call: (db, _, index) => db.mget(...KEYS.slice(index & 31, (index & 31) + 10)),
    },
    'GET of 400 B': { copies: true, fill: (db, key) => db.set(key, LONG), call: (db, key) => db.get(key) },
    'SET of 400 B': { copies: true, call: (db, key) => db.set(key, LONG) },
  },
  generic: {
    EXISTS: { fill: string, call: (db, key) => db.exists(key) },
    TYPE: { fill: string, call: (db, key) => db.type(key) },
    DEL: { refill: (db, _, index) => db.set(fresh(index), VALUE), call: (db, _, index) => db.del(fresh(index)) },
    EXPIRE: { fill: string, call: (db, key) => db.expire(key, 3600) },
    TTL: { fill: volatile, call: (db, key) => db.ttl(key) },
    'KEYS, 64': { copies: true, fill: string, call: (db) => db.keys('app:*') },
    'SCAN, 64': { copies: true, fill: string, call: (db) => db.scan(0, 'COUNT', 100) },
    'SORT, 100': { copies: true, fill: list, call: (db, key) => db.sort(key, 'LIMIT', 0, 10, 'ALPHA', 'DESC') },
  },
  list: {
    RPUSH: { fill: list, refill: (db, key) => db.ltrim(key, 0, 9), call: (db, key) => db.rpush(key, VALUE) },
    LPUSH: { fill: list, refill: (db, key) => db.ltrim(key, 0, 9), call: (db, key) => db.lpush(key, VALUE) },
    LPOP: { refill: (db, key) => db.rpush(key, VALUE), call: (db, key) => db.lpop(key) },
    RPOP: { refill: (db, key) => db.rpush(key, VALUE), call: (db, key) => db.rpop(key) },
    RPOPLPUSH: { fill: list, call: (db, key, index) => db.rpoplpush(key, other(index)) },
    LLEN: { fill: list, call: (db, key) => db.llen(key) },
    LINDEX: { fill: list, call: (db, key, index) => db.lindex(key, index % 100) },
    LSET: { fill: list, call: (db, key, index) => db.lset(key, index % 100, VALUE) },
    'LRANGE of 10': { copies: true, fill: list, call: (db, key) => db.lrange(key, 0, 9) },
    'LRANGE of 100': { copies: true, fill: list, call: (db, key) => db.lrange(key, 0, -1) },
  },
  hash: {
    HGET: { fill: hash, call: (db, key, index) => db.hget(key, field(index)) },
    HSET: { fill: hash, call: (db, key, index) => db.hset(key, field(index), VALUE) },
    HINCRBY: { fill: hash, call: (db, key, index) => db.hincrby(key, field(index), 1) },
    HEXISTS: { fill: hash, call: (db, key, index) => db.hexists(key, field(index)) },
    HLEN: { fill: hash, call: (db, key) => db.hlen(key) },
    'HMGET of 3': { copies: true, fill: hash, call: (db, key) => db.hmget(key, FIELDS[1], FIELDS[5], FIELDS[9]) },
    'HGETALL of 12': { copies: true, fill: hash, call: (db, key) => db.hgetall(key) },
  },
  set: {
    SADD: { fill: set, call: (db, key, index) => db.sadd(key, member(index)) },
    SISMEMBER: { fill: set, call: (db, key, index) => db.sismember(key, member(index)) },
    SCARD: { fill: set, call: (db, key) => db.scard(key) },
    SRANDMEMBER: { fill: set, call: (db, key) => db.srandmember(key) },
    SPOP: { refill: (db, key, index) => db.sadd(key, fresh(index)), call: (db, key) => db.spop(key) },
    'SMEMBERS of 100': { copies: true, fill: set, call: (db, key) => db.smembers(key) },
    'SINTER of 10': {
      copies: true,
      fill: (db, key) => db.sadd(key, ...TEN),
      call: (db, key, index) => db.sinter(key, other(index)),
    },
  },
  'sorted-set': {
    ZADD: { fill: zset(100), call: (db, key, index) => db.zadd(key, index % 1000, member(index)) },
    ZSCORE: { fill: zset(100), call: (db, key, index) => db.zscore(key, member(index)) },
    ZCARD: { fill: zset(100), call: (db, key) => db.zcard(key) },
    ZCOUNT: { fill: zset(100), call: (db, key) => db.zcount(key, 20, 60) },
    'ZINCRBY, 5,000': { keys: 1, fill: zset(5000), call: (db, key, index) => db.zincrby(key, 7, member(index, 5000)) },
    'ZREVRANK, 5,000': { keys: 1, fill: zset(5000), call: (db, key, index) => db.zrevrank(key, member(index, 5000)) },
    'ZREVRANGE of 10': { copies: true, fill: zset(100), call: (db, key) => db.zrevrange(key, 0, 9, 'WITHSCORES') },
  },
  scripting: {
    'EVALSHA, a rate limit': {
      // Lua is many small functions, which V8 optimises only after some 20,000 calls.
      roundMs: 100,
      fill: (db, key) => db.eval(RATE_LIMIT, 1, key, 1, 60_000),
      call: (db, key) => db.evalsha(RATE_LIMIT_SHA, 1, key, 1, 60_000),
    },
  },
  pubsub: {
    PUBLISH: { call: (db, key) => db.publish(key, VALUE) },
  },
  connection: {
    PING: { call: (db) => db.ping() },
  },
  bitmap: {
    SETBIT: { call: (db, key, index) => db.setbit(key, index % 365, 1) },
    GETBIT: { fill: string, call: (db, key, index) => db.getbit(key, index & 127) },
    BITCOUNT: { fill: string, call: (db, key) => db.bitcount(key) },
    BITFIELD: { fill: string, call: (db, key) => db.bitfield(key, 'INCRBY', 'u8', 8, 1) },
    'BITCOUNT of 1 MB': {
      keys: 1,
      fill: (db, key) => db.set(key, 'U'.repeat(2 ** 20)),
      call: (db, key) => db.bitcount(key),
    },
  },
  hyperloglog: {
    PFADD: { fill: visitors(100), call: (db, key, index) => db.pfadd(key, member(index, 200)) },
    'PFCOUNT of 100,000': { keys: 1, fill: visitors(100_000), call: (db, key) => db.pfcount(key) },
    'PFCOUNT of two': { keys: 2, fill: visitors(100_000), call: (db) => db.pfcount(KEYS[0], KEYS[1]) },
  },
  geo: {
    GEOADD: {
      fill: places(100),
      call: (db, key, index) => db.geoadd(key, 121 + (index % 97) / 100, 31.23, member(index)),
    },
    GEODIST: { fill: places(100), call: (db, key, index) => db.geodist(key, member(index), member(index + 1)) },
    'GEOSEARCH, 100,000': {
      copies: true,
      keys: 1,
      fill: places(100_000),
      call: (db, key, index) => db.geosearch(key, 'FROMMEMBER', member(index, 100_000), 'BYRADIUS', 1, 'km', 'ASC'),
    },
  },
  stream: {
    XADD: { refill: (db, key) => db.del(key), call: (db, key) => db.xadd(key, '*', 'job', VALUE) },
    XLEN: { fill: stream, call: (db, key) => db.xlen(key) },
    'XRANGE of 10': { copies: true, fill: stream, call: (db, key) => db.xrange(key, '-', '+', 'COUNT', 10) },
  },
  bloom: {
    'BF.ADD': { call: (db, key, index) => db.call('BF.ADD', key, member(index)) },
    'BF.EXISTS': {
      fill: (db, key) => db.call('BF.MADD', key, ...TEN),
      call: (db, key, index) => db.call('BF.EXISTS', key, member(index)),
    },
  },
};

export const CASES: Case[] = Object.entries(FAMILIES).flatMap(([family, cases]) =>
  Object.entries(cases).map(([name, details]) => ({ family, name, ...details })),
);

/** Empties a database and fills it for a case. Gives the case's call, by its number alone. */
export async function setUp(
  db: Driver,
  { keys = 64, fill, call }: Case,
): Promise<(db: Driver, index: number) => unknown> {
  await db.flushall();
  for (const key of fill ? KEYS.slice(0, keys) : []) await fill?.(db, key);
  return (db, index) => call(db, KEYS[index % keys], index);
}
