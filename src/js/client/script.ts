/** The Lua scripts of `defineCommand`. */
import { ReplyError } from '../engine/reply-error.js';
import { encodeText } from '../engine/text.js';
import { commandNamed, takeCallback, withCallback } from './command.js';
import type { Session } from './session.js';
import { sha1 } from './sha1.js';

export interface ScriptDefinition {
  lua: string;
  /** How many of the method's arguments are keys. If it is left out, the first argument says. */
  numberOfKeys?: number;
  /** A hint for ioredis's cluster client. Here, as on a single server, it changes nothing. */
  readOnly?: boolean;
}

export class Script {
  readonly #lua: string;
  readonly #keys: number[];
  /** Known once the text has been sent. */
  #sha: string | undefined;

  constructor({ lua, numberOfKeys }: ScriptDefinition) {
    if (typeof lua !== 'string') throw new TypeError("defineCommand needs the script's text in `lua`");
    this.#lua = lua;
    this.#keys = typeof numberOfKeys === 'number' ? [numberOfKeys] : [];
  }

  /** The arguments of EVAL. A batch always sends the text: to retry after NOSCRIPT would break its order. */
  withText(args: unknown[]): unknown[] {
    return [this.#lua, ...this.#keys, ...args];
  }

  /** The first call sends the text, so that it keeps its place among the calls around it. */
  run(session: Session, shape: number, args: unknown[]): Promise<unknown> {
    const callback = takeCallback(args);
    const sendText = () => session.run(commandNamed('eval', shape), this.withText(args));
    if (this.#sha === undefined) {
      this.#sha = sha1(encodeText(this.#lua.toWellFormed()));
      return withCallback(sendText(), callback);
    }
    const reply = session.run(commandNamed('evalsha', shape), [this.#sha, ...this.#keys, ...args]).catch((error) => {
      if (error instanceof ReplyError && error.message.startsWith('NOSCRIPT')) return sendText();
      throw error;
    });
    return withCallback(reply, callback);
  }
}
