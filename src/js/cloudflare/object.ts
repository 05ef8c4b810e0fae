/** The Durable Object: it checks who calls, loads the engine when it is needed, and drops it after a failure. */
import { discard, Listeners } from './listeners.js';
import type { ObjectState, Socket } from './platform.js';
import { type Greeting, LATEST_RETRY_MS, REFUSED, type Refusal, readGreeting, type Wasm } from './protocol.js';
import { Rows } from './rows.js';
import { Server } from './server.js';

declare const WebSocketPair: new () => [client: Socket, server: Socket];

/** The runtime calls these methods. Commands go through `connect`. */
export interface RedletObject {
  fetch(request: Request): Promise<Response>;
  webSocketMessage(socket: unknown, message: ArrayBuffer | string): void;
  webSocketClose(socket: unknown): void;
  webSocketError(socket: unknown): void;
  alarm(): void;
}

export type RedletObjectClass = new (ctx: ObjectState, env?: unknown) => RedletObject;

export function defineObject(wasm: Wasm): RedletObjectClass {
  return class RedletObject {
    readonly #ctx: ObjectState;
    readonly #rows: Rows;
    #shards: number | undefined;
    #server: Server | undefined;

    constructor(ctx: ObjectState) {
      this.#ctx = ctx;
      this.#rows = new Rows(ctx.storage.sql);
      this.#shards = this.#rows.readShards();
    }

    async fetch(request: Request): Promise<Response> {
      const greeting = readGreeting(request.url);
      if (!greeting) return new Response("Use connect() from 'redlet/cloudflare'", { status: 404 });
      const body = new Uint8Array(await request.arrayBuffer());
      const refusal = this.#check(greeting);
      if (refusal) return refuse(refusal);
      if (greeting.peer === 0) return new Response();
      return this.#serve((server) => {
        if (server.failure !== 0) return refuse({ reason: 'storage', code: server.failure }, server.salvage());
        if (request.method === 'POST') return new Response(server.exchange(greeting.peer, body) as BodyInit);
        const { 0: webSocket, 1: socket } = new WebSocketPair();
        server.accept(greeting.peer, socket);
        return new Response(null, { status: 101, webSocket } as ResponseInit);
      });
    }

    webSocketMessage(socket: unknown, message: ArrayBuffer | string): void {
      this.#serveLoaded((server) => server.receive(socket as Socket, new Uint8Array(message as ArrayBuffer)));
    }

    webSocketClose(socket: unknown): void {
      if (this.#server) this.#serveLoaded((server) => server.seeOff(socket as Socket));
      else discard(socket as Socket);
    }

    webSocketError(socket: unknown): void {
      this.webSocketClose(socket);
    }

    alarm(): void {
      this.#serveLoaded((server) => server.tick());
    }

    #check({ shards, founds, since }: Greeting): Refusal | undefined {
      if (since !== 0 && Date.now() - since > LATEST_RETRY_MS) return { reason: 'late' };
      if (this.#shards === undefined) {
        if (!founds) return { reason: 'unfounded' };
        this.#rows.writeShards(shards);
        this.#shards = shards;
      }
      return this.#shards === shards ? undefined : { reason: 'shards', stored: this.#shards };
    }

    /** After a trap, or a row that was not written, memory may hold what storage does not. The clients try again. */
    #serve<T>(work: (server: Server) => T): T {
      try {
        this.#server ??= new Server(wasm, this.#ctx, this.#rows, () => this.alarm());
        return work(this.#server);
      } catch (error) {
        this.#drop();
        throw error;
      } finally {
        if (this.#server?.failure) this.#drop();
      }
    }

    #serveLoaded(work: (server: Server) => void): void {
      this.#serve((server) => server.failure === 0 && work(server));
    }

    #drop(): void {
      this.#server?.stop();
      this.#server = undefined;
      new Listeners(this.#ctx).closeAll();
    }
  };
}

function refuse(refusal: Refusal, salvage?: Uint8Array): Response {
  return new Response(salvage as BodyInit, { status: REFUSED, headers: { refusal: JSON.stringify(refusal) } });
}
