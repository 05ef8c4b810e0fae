/** The little that the recipes need of a client, and how they run their scripts on it. */

interface Scriptable {
  readonly status: string;
  defineCommand(name: string, definition: { lua: string; numberOfKeys: number }): void;
}

/** A client whose waits hold up no other call, and can be aborted: Redlet's own, on any transport. */
export interface RedletClient extends Scriptable {
  raw(args: string[], options: { signal: AbortSignal }): Promise<unknown>;
}

/** A client that needs another connection to wait on: ioredis. */
export interface IoredisClient extends Scriptable {
  duplicate(options: object): IoredisClient;
  call(name: string, ...args: string[]): Promise<unknown>;
  disconnect(): void;
  on(event: 'end' | 'error', listener: () => void): unknown;
  off(event: 'end', listener: () => void): unknown;
}

export type RecipeClient = RedletClient | IoredisClient;

export type Argument = string | number;

export interface Script {
  readonly name: string;
  readonly lua: string;
}

/** Sets `now`, in milliseconds. Clients' clocks disagree, so only the server's is used. */
export const NOW = `local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
`;

/** `defineCommand` sends a script's text once and its hash from then on, and keeps the calls in order. */
export function runScript(
  client: RecipeClient,
  { name, lua }: Script,
  keys: string[],
  args: Argument[],
): Promise<unknown> {
  const method = `redlet:${name}`;
  if (!(method in client)) client.defineCommand(method, { lua, numberOfKeys: keys.length });
  return Reflect.get(client, method).call(client, ...keys, ...args);
}

/** Keys with one hash tag, and so in one shard. The kind comes first because a tag must not be empty. */
export function keysOf(kind: string, name: string, parts: string[]): string[] {
  return parts.map((part) => `{${kind}:${name}}:${part}`);
}
