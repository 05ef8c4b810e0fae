/** Checked by the compiler, and never run. */
import { type Client, open, type Result, type ResultKind, type Results } from 'redlet';

declare module 'redlet' {
  interface DefinedCommands<K extends ResultKind> {
    claim(key: string): Result<number, K>;
  }
}

type Same<A, B> = [A, B] extends [B, A] ? (0 extends 1 & A ? false : true) : false;
declare function typeOf<Actual>(value: Actual): { is<Expected>(same: Same<Actual, Expected>): void };

const db = await open();
typeOf(await db.get('k')).is<string | null>(true);
typeOf(db.sync.hgetall('k')).is<Record<string, string>>(true);
typeOf(db.duplicate().sync.incr('k')).is<number>(true);
typeOf(await (await open({ integers: 'bigint' })).incr('k')).is<bigint>(true);
typeOf(await db.claim('k')).is<number>(true);

typeOf(await db.pipeline().set('k', 1).claim('k').exec()).is<Results>(true);
typeOf(await db.multi().incr('k').exec()).is<Results | null>(true);
typeOf(await db.pipeline().multi().incr('k').exec().get('k').exec()).is<Results>(true);

typeOf(db.live('hgetall', 'k').get()).is<Record<string, string> | undefined>(true);
typeOf(db.live('getBuffer', 'k').get()).is<Uint8Array | null | undefined>(true);
typeOf(db.live('zrange', 'k', 0, -1, 'WITHSCORES').get()).is<string[] | undefined>(true);
typeOf(db.live('srandmember', 'k', 2).get()).is<string[] | undefined>(true);
db.on('message', (_channel, text) => typeOf(text).is<string>(true));
for await (const keys of db.scanStream()) typeOf(keys).is<string[]>(true);

// @ts-expect-error: a live query must be read-only.
db.live('set', 'k', 'v');
// @ts-expect-error: GET needs a key.
db.live('get');
// @ts-expect-error: undefined is no value.
db.set('k', undefined);
// @ts-expect-error: only an in-memory database has `sync`.
(db as Client).sync;
