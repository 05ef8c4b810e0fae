/** Whole databases as RDB files. The engine hands a file out in pieces, so that no step is a long pause. */
import { AS_BYTES, AS_TEXT } from '../engine/decode.js';
import { asBytes } from '../engine/frame.js';
import { ReplyError } from '../engine/reply-error.js';
import type { Session } from './session.js';

/** After this many pieces, some 20 ms of work, timers and input get their turn. */
const PIECES_A_TASK = 4;

const nextTask = () => new Promise((resolve) => setTimeout(resolve));

/** The engine keeps one export for each connection, so a second waits for the first. */
const running = new WeakMap<Session, Promise<unknown>>();

export function exportSnapshot(session: Session): Promise<Uint8Array<ArrayBuffer>> {
  const start = () => readFile(session);
  const file = running.get(session)?.then(start, start) ?? start();
  running.set(session, file);
  return file.finally(() => running.get(session) === file && running.delete(session));
}

export async function importSnapshot(session: Session, file: unknown): Promise<void> {
  if (!asBytes(file)) throw new TypeError('A snapshot must be the bytes of a dump.rdb');
  await session.runNamed(['redlet.import', file], AS_TEXT);
}

async function readFile(session: Session): Promise<Uint8Array<ArrayBuffer>> {
  const next = (...args: string[]) =>
    session.runNamed(['redlet.export', ...args], AS_BYTES) as Promise<Uint8Array | null>;
  const pieces: Uint8Array[] = [];
  try {
    for (let piece = await next('start'); piece; piece = await next()) {
      if (pieces.push(piece) % PIECES_A_TASK === 0) await nextTask();
    }
  } catch (error) {
    // Another tab took the engine over, and knows nothing of this export.
    if (error instanceof ReplyError && error.message.startsWith('NOSNAPSHOT')) return readFile(session);
    throw error;
  }
  const file = new Uint8Array(pieces.reduce((size, piece) => size + piece.length, 0));
  let at = 0;
  for (const [index, piece] of pieces.entries()) {
    file.set(piece, at);
    at += piece.length;
    if ((index + 1) % PIECES_A_TASK === 0) await nextTask();
  }
  return file;
}
