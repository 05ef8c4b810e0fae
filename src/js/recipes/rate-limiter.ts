/** Rate limiters. Each caller has one key, which expires when it would say no more than a missing key does. */
import { checkInteger, checkNoOthers, checkText, LONGEST_MS } from './check.js';
import { keysOf, NOW, type RecipeClient, runScript, type Script } from './client.js';

export type RateLimitAlgorithm = 'fixed-window' | 'sliding-window' | 'token-bucket';

export interface RateLimiterOptions {
  /** How much one caller may use in `windowMs`. */
  limit: number;
  windowMs: number;
  /** The default is `'sliding-window'`, the only one under which no span of `windowMs` holds more than `limit`. */
  algorithm?: RateLimitAlgorithm;
  /** The size of a token bucket. The default is `limit`. */
  burst?: number;
}

export interface RateLimit {
  allowed: boolean;
  /** How much more could be used now. */
  remaining: number;
  /** How long until the same call would be allowed, or 0 if it was. */
  retryAfterMs: number;
  /** How long until all of the allowance is back. */
  resetAfterMs: number;
}

export interface RateLimiter {
  /** Uses `cost`, 1 by default, of a caller's allowance. A call that is refused uses nothing. */
  consume(id: string, cost?: number): Promise<RateLimit>;
  /** Says whether `consume` would be allowed, and uses nothing. */
  peek(id: string, cost?: number): Promise<RateLimit>;
  /** Gives a caller its whole allowance back. */
  reset(id: string): Promise<void>;
}

const LARGEST_LIMIT = 1e12;

/** Each script replies with what remains, the time until a retry (0 if allowed) and the time until a reset. */
const PRELUDE = `${NOW}local key, consumes = KEYS[1], ARGV[5] == 'consume'
local limit, window, burst, cost = tonumber(ARGV[1]), tonumber(ARGV[2]), tonumber(ARGV[3]), tonumber(ARGV[4])
`;

/** A window begins with the first call after the last one ended. */
const FIXED_WINDOW = `local state = redis.call('HMGET', key, 'ends', 'used')
local ends, used = tonumber(state[1]) or now, tonumber(state[2])
if ends <= now then ends, used = now, 0 end
if used + cost > limit then return {limit - used, ends - now, ends - now} end
if consumes then
  if used == 0 then ends = now + window end
  used = used + cost
  redis.call('HSET', key, 'ends', ends, 'used', used)
  redis.call('PEXPIREAT', key, ends)
end
return {limit - used, 0, ends - now}`;

/**
 * An exact log: a sorted set with an entry for each millisecond in which a call was allowed. The member is the running
 * total before and after it, so that a sum is one subtraction and a cost of a million takes no more room than one.
 * Totals wrap, to stay exact as doubles.
 */
const SLIDING_WINDOW = `local WRAP = 2 ^ 50
local function entry(rank)
  local found = redis.call('ZRANGE', key, rank, rank, 'WITHSCORES')
  local before, after = string.match(found[1], '(%d+):(%d+)')
  return {member = found[1], time = tonumber(found[2]), before = tonumber(before), after = tonumber(after)}
end
local old = redis.call('ZCOUNT', key, '-inf', now - window)
local count = redis.call('ZCARD', key) - old
local last = count > 0 and entry(-1)
local base = last and entry(old).before or 0
local used = last and (last.after - base) % WRAP or 0
local reset = last and last.time + window - now or 0
local excess = used + cost - limit
if excess > 0 then
  local low, high = old, old + math.min(count, excess) - 1
  while low < high do
    local middle = math.floor((low + high) / 2)
    if (entry(middle).after - base) % WRAP >= excess then high = middle else low = middle + 1 end
  end
  return {limit - used, entry(low).time + window - now, reset}
end
if not consumes then return {limit - used, 0, reset} end
local merges = last and last.time >= now
local at = merges and last.time or now
local before = merges and last.before or (base + used) % WRAP
redis.call('ZADD', key, at, string.format('%.0f:%.0f', before, (base + used + cost) % WRAP))
if merges then redis.call('ZREM', key, last.member) end
if old > 0 then redis.call('ZREMRANGEBYRANK', key, 0, old - 1) end
redis.call('PEXPIREAT', key, at + window)
return {-excess, 0, at + window - now}`;

/**
 * It stores what is missing from the bucket. A token is `window` units and `limit` units come back each millisecond,
 * so nothing is rounded.
 */
const TOKEN_BUCKET = `local state = redis.call('HMGET', key, 'at', 'missing')
local at, size = tonumber(state[1]) or now, burst * window
local missing = math.max(0, (tonumber(state[2]) or 0) - math.max(0, now - at) * limit)
local excess = missing + cost * window - size
if consumes and excess <= 0 then
  missing = missing + cost * window
  redis.call('HSET', key, 'at', now, 'missing', missing)
  redis.call('PEXPIRE', key, math.ceil(missing / limit))
end
return {math.floor((size - missing) / window), math.max(0, math.ceil(excess / limit)), math.ceil(missing / limit)}`;

const ALGORITHMS: Record<RateLimitAlgorithm, string> = {
  'fixed-window': FIXED_WINDOW,
  'sliding-window': SLIDING_WINDOW,
  'token-bucket': TOKEN_BUCKET,
};

const RESET: Script = { name: 'limit:reset', lua: "return redis.call('DEL', KEYS[1])" };

/** Limits each caller, as named by an id, over all who use this name on this database. */
export function createRateLimiter(client: RecipeClient, name: string, options: RateLimiterOptions): RateLimiter {
  const { limit, windowMs, algorithm, burst } = checkOptions(options);
  const script = { name: `limit:${algorithm}`, lua: PRELUDE + ALGORITHMS[algorithm] };
  // Escaped, so that no colon in an id can make it another limiter's.
  const kind = `limit:${encodeURIComponent(checkText('name', name))}`;
  const keysFor = (id: string) => keysOf(kind, checkText('id', id), [`${algorithm}:${windowMs}`]);

  async function ask(action: 'consume' | 'peek', id: string, cost = 1): Promise<RateLimit> {
    const args = [limit, windowMs, burst, checkInteger('cost', cost, 1, burst), action];
    const reply = (await runScript(client, script, keysFor(id), args)) as unknown[];
    const [remaining, retryAfterMs, resetAfterMs] = reply.map(Number);
    // Less than nothing remains when a limit has been lowered.
    return { allowed: retryAfterMs === 0, remaining: Math.max(0, remaining), retryAfterMs, resetAfterMs };
  }

  return {
    consume: (id, cost) => ask('consume', id, cost),
    peek: (id, cost) => ask('peek', id, cost),
    async reset(id) {
      await runScript(client, RESET, keysFor(id), []);
    },
  };
}

function checkOptions(options: RateLimiterOptions): Required<RateLimiterOptions> {
  const { limit, windowMs, algorithm = 'sliding-window', burst = limit, ...others } = { ...options };
  checkNoOthers(others);
  checkInteger('limit', limit, 1, LARGEST_LIMIT);
  checkInteger('windowMs', windowMs, 1, LONGEST_MS);
  if (!Object.hasOwn(ALGORITHMS, algorithm)) {
    throw new TypeError(`'algorithm' must be one of ${Object.keys(ALGORITHMS).join(', ')}`);
  }
  if (algorithm === 'token-bucket') checkInteger('burst', burst, 1, Math.floor(2 ** 52 / windowMs));
  else if (options.burst !== undefined) throw new TypeError("The option 'burst' is for a token bucket");
  return { limit, windowMs, algorithm, burst };
}
