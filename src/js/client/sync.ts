/** `db.sync`: the same connection, without promises. */
import { AS_BYTES, AS_TEXT } from '../engine/decode.js';
import type { Methods } from '../generated/methods.js';
import { defineMethods, takeCommand } from './command.js';
import type { Session } from './session.js';
import type { Value } from './types.js';

/** Each method returns its reply, or throws. A blocking command throws if it would have to wait. */
export interface SyncClient<Int = number> extends Omit<Methods<'sync', Int>, 'monitor'> {
  /** Runs any command by its name. */
  call(name: string, ...args: (Value | readonly Value[])[]): unknown;
  callBuffer(name: string, ...args: (Value | readonly Value[])[]): unknown;
}

export class SyncMethods {
  private readonly session: Session;

  constructor(session: Session) {
    this.session = session;
  }

  static defineMethods(): void {
    defineMethods(
      SyncMethods.prototype,
      (command) =>
        function (...args) {
          return this.session.runSync(command, args);
        },
    );
  }

  call(...args: unknown[]): unknown {
    return this.session.runSync(takeCommand(args, AS_TEXT), args);
  }

  callBuffer(...args: unknown[]): unknown {
    return this.session.runSync(takeCommand(args, AS_BYTES), args);
  }
}
