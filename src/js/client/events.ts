/** The client's events, and how a push from the engine becomes one. */
import { AS_BYTES, AS_TEXT, decodeTape } from '../engine/decode.js';
import type { Tape } from '../engine/tape.js';
import { decodeText, encodeText } from '../engine/text.js';
import { type Emitter, soon } from './emitter.js';
import type { Bytes } from './types.js';

export interface ClientEvents {
  message: [channel: string, message: string];
  messageBuffer: [channel: Bytes, message: Bytes];
  pmessage: [pattern: string, channel: string, message: string];
  pmessageBuffer: [pattern: string, channel: Bytes, message: Bytes];
  smessage: [channel: string, message: string];
  smessageBuffer: [channel: Bytes, message: Bytes];
  /** A command ran. Only the client that `monitor()` gives emits it. */
  monitor: [time: string, args: string[], source: string, database: string];
  connect: [];
  ready: [];
  close: [];
  end: [];
  /** A failure that belongs to no call. With no listener it goes to the console. */
  error: [error: Error];
  /** The engine moved to this context, or away from it. */
  owner: [isOwner: boolean];
  /** Messages may have been missed. */
  gap: [];
  /** The stored data was cleared from outside. */
  reset: [];
}

export type Events = Emitter<ClientEvents>;

/** Emits outside the engine's call, so that a listener may run commands, and may throw. */
export function emitSoon<Name extends keyof ClientEvents>(
  events: Events,
  name: Name,
  ...args: ClientEvents[Name]
): void {
  soon(() => {
    if (!events.emit(name, ...args) && name === 'error') console.error('[redlet] Unhandled error event:', ...args);
  });
}

/** Emits a message or a MONITOR line. `wake` gets the id of a live query whose keys changed. */
export function deliverPush(events: Events, tape: Tape, wake: (id: number) => void): void {
  const push = decodeTape(tape, AS_TEXT) as string | string[];
  if (typeof push === 'string') {
    emitSoon(events, 'monitor', ...parseMonitorLine(push));
    return;
  }
  const [kind, first, second, third] = push;
  const bytes = () => decodeTape(tape, AS_BYTES) as Bytes[];
  if (kind === 'message' || kind === 'smessage') {
    emitSoon(events, kind, first, second);
    if (events.listenerCount(`${kind}Buffer`))
      emitSoon(events, `${kind}Buffer`, ...(bytes().slice(1) as [Bytes, Bytes]));
  } else if (kind === 'pmessage') {
    emitSoon(events, kind, first, second, third);
    if (events.listenerCount('pmessageBuffer'))
      emitSoon(events, 'pmessageBuffer', first, ...(bytes().slice(2) as [Bytes, Bytes]));
  } else if (kind === 'live') {
    wake(Number(first));
  }
}

/** Reads `1700000000.123456 [0 source] "set" "key" "caf\xc3\xa9"`. */
function parseMonitorLine(line: string): ClientEvents['monitor'] {
  const [head = '', time = '', database = '', source = ''] = /^(\S+) \[(\d+) (.*?)\] (?=")/.exec(line) ?? [];
  return [time, unquoteAll(encodeText(line.slice(head.length))), source, database];
}

const ESCAPES: Record<string, number> = { n: 10, r: 13, t: 9, a: 7, b: 8 };

/** Undoes Redis's quoting, in place. */
function unquoteAll(line: Uint8Array): string[] {
  const [QUOTE, BACKSLASH] = [34, 92];
  const args: string[] = [];
  for (let at = 1; at < line.length; at += 3) {
    let length = 0;
    for (; at < line.length && line[at] !== QUOTE; at++) {
      let byte = line[at];
      if (byte === BACKSLASH) {
        const letter = String.fromCharCode(line[++at]);
        byte =
          letter === 'x'
            ? Number.parseInt(String.fromCharCode(line[++at], line[++at]), 16)
            : (ESCAPES[letter] ?? line[at]);
      }
      line[length++] = byte;
    }
    args.push(decodeText(line, 0, length));
  }
  return args;
}
