/**
 * A queue's scripts.
 *
 * A job's id is in exactly one of `ready` (by priority, then id), `delayed` (by when it is due), `active` (by when its
 * lease ends) and the list `dead`. `data` holds its payload, and `states` its priority, attempts, holder and last error.
 * Nothing runs in the background: whoever asks for a job first moves those that are due or abandoned.
 */
import { BELL } from './bell.js';
import { NOW, type Script } from './client.js';

export const QUEUE_KEYS = ['bell', 'ids', 'data', 'states', 'ready', 'delayed', 'active', 'dead'];

const PRELUDE = `${NOW}${BELL}local _, ids, data, states, ready, delayed, active, dead = unpack(KEYS)
local function read(id)
  local state = redis.call('HGET', states, id)
  return state and cjson.decode(state)
end
local function write(id, job) redis.call('HSET', states, id, cjson.encode(job)) end
local function schedule(id, job, delay)
  if delay > 0 then redis.call('ZADD', delayed, now + delay, id) else redis.call('ZADD', ready, 0 - job.priority, id) end
end
local function remove(id)
  redis.call('HDEL', states, id)
  redis.call('HDEL', data, id)
end
local function fail(id, job, message, delay)
  redis.call('ZREM', active, id)
  job.token, job.error = nil, message
  write(id, job)
  if job.attempt < job.attempts then schedule(id, job, delay) else redis.call('RPUSH', dead, id) end
end
`;

/** For scripts that take an id and its holder's token. */
const IF_HELD = `local id, job = ARGV[1], read(ARGV[1])
if not job or job.token ~= ARGV[2] then return 0 end
`;

const IF_DEAD = `local id = ARGV[1]
if redis.call('LREM', dead, 1, id) == 0 then return 0 end
`;

const script = (name: string, lua: string): Script => ({ name: `queue:${name}`, lua: PRELUDE + lua });

/** Ids have one length, so that jobs of equal priority sort in the order in which they came. */
export const ADD = script(
  'add',
  `local id = string.format('%016.0f', redis.call('INCR', ids))
local job = {priority = tonumber(ARGV[2]), attempts = tonumber(ARGV[3]), attempt = 0}
redis.call('HSET', data, id, ARGV[1])
write(id, job)
schedule(id, job, tonumber(ARGV[4]))
ring()
return id`,
);

/** It moves a bounded number of jobs, and takes none until all that are due have their place by priority. */
export const TAKE = script(
  'take',
  `local SHARE = 500
local abandoned = redis.call('ZRANGEBYSCORE', active, '-inf', now, 'LIMIT', 0, SHARE)
for _, id in ipairs(abandoned) do fail(id, read(id), 'The lease ran out', 0) end
local due = redis.call('ZRANGEBYSCORE', delayed, '-inf', now, 'LIMIT', 0, SHARE)
for _, id in ipairs(due) do
  redis.call('ZREM', delayed, id)
  schedule(id, read(id), 0)
end
if #abandoned == SHARE or #due == SHARE then return miss(0) end
local id = redis.call('ZPOPMIN', ready)[1]
if not id then
  local function first(key) return tonumber(redis.call('ZRANGE', key, 0, 0, 'WITHSCORES')[2]) or math.huge end
  local soonest = math.min(first(delayed), first(active))
  return miss(soonest == math.huge and -1 or soonest - now)
end
local job = read(id)
job.token, job.attempt = ARGV[1], job.attempt + 1
write(id, job)
redis.call('ZADD', active, now + ARGV[2], id)
return {id, redis.call('HGET', data, id), job.attempt}`,
);

/** At `maxmemory` a script may write only if it begins with a removal, and a full queue must still be worked off. */
export const RENEW = script(
  'renew',
  `${IF_HELD}redis.call('ZREM', active, id)\nreturn redis.call('ZADD', active, now + ARGV[3], id)`,
);

export const ACK = script('ack', `${IF_HELD}redis.call('ZREM', active, id)\nremove(id)\nreturn 1`);

export const FAIL = script('fail', `${IF_HELD}fail(id, job, ARGV[3], tonumber(ARGV[4]))\nring()\nreturn 1`);

export const COUNTS = script(
  'counts',
  `local due = redis.call('ZCOUNT', delayed, '-inf', now)
local function size(key) return redis.call('ZCARD', key) end
return {size(ready) + due, size(delayed) - due, size(active), redis.call('LLEN', dead)}`,
);

export const LIST_DEAD = script(
  'dead',
  `local jobs = {}
for index, id in ipairs(redis.call('LRANGE', dead, ARGV[1], ARGV[2])) do
  local job = read(id)
  jobs[index] = {id, redis.call('HGET', data, id), job.attempt, job.error}
end
return jobs`,
);

export const RETRY_DEAD = script(
  'retry',
  `${IF_DEAD}local job = read(id)
job.attempt = 0
write(id, job)
schedule(id, job, 0)
ring()
return 1`,
);

export const REMOVE_DEAD = script('remove', `${IF_DEAD}remove(id)\nreturn 1`);
