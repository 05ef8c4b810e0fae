/**
 * A Durable Object's WebSockets. They stay open while it is out of memory, so each carries, as its
 * attachment, the subscriptions and waits that must be in place before the next command runs.
 */
import type { ObjectState, Socket } from './platform.js';

interface Attachment {
  peer: number;
  /** From `ObjectOwner.listener`: empty if the client does not listen, and `null` if it did not fit. */
  state: Uint8Array | null;
  /** When it was noted, which keeps waiters in their order. */
  at: number;
}

/** An attachment holds 16 kB. */
const MOST_STATE_BYTES = 16_000;

const attachmentOf = (socket: Socket) => socket.deserializeAttachment() as Attachment | null;

export class Listeners {
  readonly #ctx: ObjectState;
  readonly #sockets = new Map<number, Socket>();
  readonly #oversized = new Set<number>();
  #lastNoted = 0;

  constructor(ctx: ObjectState) {
    this.#ctx = ctx;
  }

  get isEmpty(): boolean {
    return this.#sockets.size === 0;
  }

  /** Whether some client's state would be lost in hibernation. */
  get forbidSleep(): boolean {
    return this.#oversized.size > 0;
  }

  /** Finds the sockets that outlived the last instance. */
  wake(resume: (peer: number, state: Uint8Array) => void): void {
    const found = (this.#ctx.getWebSockets() as Socket[]).flatMap((socket) => {
      const attachment = attachmentOf(socket);
      return attachment ? [{ socket, ...attachment }] : [];
    });
    for (const { socket, peer, state } of found.sort((a, b) => a.at - b.at)) {
      this.#sockets.set(peer, socket);
      if (state === null) this.close(peer);
      else if (state.length > 0) resume(peer, state);
    }
  }

  accept(peer: number, socket: Socket): void {
    this.close(peer);
    this.#ctx.acceptWebSocket(socket as never);
    this.#sockets.set(peer, socket);
    this.note(peer, new Uint8Array());
  }

  /** The client of a socket, unless it has moved on to another. */
  peerOf(socket: Socket): number | undefined {
    return attachmentOf(socket)?.peer;
  }

  /** Says whether the client has a socket. */
  send(peer: number, message: Uint8Array): boolean {
    const socket = this.#sockets.get(peer);
    try {
      socket?.send(message);
    } catch {
      // A client that is still there joins again, and is given its replies.
      this.close(peer);
    }
    return socket !== undefined;
  }

  note(peer: number, state: Uint8Array): void {
    const socket = this.#sockets.get(peer);
    if (!socket) return;
    const fits = state.length <= MOST_STATE_BYTES;
    if (fits) this.#oversized.delete(peer);
    else this.#oversized.add(peer);
    // The clock may stand still from one client to the next.
    this.#lastNoted = Math.max(Date.now(), this.#lastNoted + 0.001);
    socket.serializeAttachment({ peer, state: fits ? state : null, at: this.#lastNoted } satisfies Attachment);
  }

  has(peer: number): boolean {
    return this.#sockets.has(peer);
  }

  close(peer: number): void {
    const socket = this.#sockets.get(peer);
    this.#sockets.delete(peer);
    this.#oversized.delete(peer);
    if (socket) discard(socket);
  }

  closeAll(): void {
    for (const socket of this.#ctx.getWebSockets()) discard(socket as Socket);
  }
}

export function discard(socket: Socket): void {
  try {
    socket.serializeAttachment(null);
    socket.close(1000);
  } catch {
    // It has closed already.
  }
}
