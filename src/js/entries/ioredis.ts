import { Redis } from '../ioredis/redis.js';

export type { Callback, ChainableCommander, RedisKey, RedisValue } from 'ioredis';
export { Cluster, type RedisOptions } from '../ioredis/redis.js';
export { Redis, Redis as default };

export const Command: typeof Redis.Command = Redis.Command;
export const Pipeline: typeof Redis.Pipeline = Redis.Pipeline;
export const ReplyError: typeof Redis.ReplyError = Redis.ReplyError;
export const ScanStream: typeof Redis.ScanStream = Redis.ScanStream;
export const print: typeof Redis.print = Redis.print;
