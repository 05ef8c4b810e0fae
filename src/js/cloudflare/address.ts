/** Where one shard of a database is, and how a request gets to it. */
import { StorageError, storageError } from '../tabs/storage-error.js';
import type { ObjectNamespace, Socket } from './platform.js';
import { type Greeting, greetingUrl, REFUSED, type Refusal } from './protocol.js';

export interface Database {
  readonly namespace: ObjectNamespace;
  readonly name: string;
  readonly shards: number;
  readonly locationHint: string | undefined;
}

/** A failure that another attempt cannot mend. */
export class Refused {
  readonly error: Error;

  constructor(error: Error) {
    this.error = error;
  }
}

type Caller = Pick<Greeting, 'peer' | 'since'>;

export class Address {
  readonly #database: Database;
  readonly #shard: number;

  constructor(database: Database, shard: number) {
    this.#database = database;
    this.#shard = shard;
  }

  async post(caller: Caller, body?: Uint8Array): Promise<Uint8Array> {
    const response = await this.#fetch(caller, { method: 'POST', body: body as BodyInit });
    return new Uint8Array(await response.arrayBuffer());
  }

  async openSocket(caller: Caller): Promise<Socket> {
    const response = await this.#fetch(caller, { headers: { upgrade: 'websocket' } });
    return (response as Response & { webSocket: Socket }).webSocket;
  }

  /** The first shard alone decides how many there are. Any other asks it before its first use. */
  async #fetch(caller: Caller, init: RequestInit, founds = this.#shard === 0): Promise<Response> {
    const { namespace, name, shards, locationHint } = this.#database;
    // A stub is of no use after an error, or in another request.
    const id = namespace.idFromName(this.#shard === 0 ? name : `${name}#${this.#shard}`);
    const stub = namespace.get(id as never, { locationHint: locationHint as never });
    const url = greetingUrl({ ...caller, shards, founds: Number(founds) });
    const response = (await stub.fetch(url, init as never)) as Response;
    if (response.status === 200 || response.status === 101) return response;
    const body = new Uint8Array(await response.arrayBuffer());
    const refusal: Refusal | null = JSON.parse(response.headers.get('refusal') ?? 'null');
    if (response.status !== REFUSED || !refusal) {
      throw new Refused(
        new TypeError(`The binding is not of a RedletObject: it answered with status ${response.status}`),
      );
    }
    if (refusal.reason !== 'unfounded') throw new Refused(this.#explain(refusal, body));
    await new Address(this.#database, 0).post({ peer: 0, since: 0 });
    return this.#fetch(caller, init, true);
  }

  #explain(refusal: Refusal, body: Uint8Array): Error {
    const { name, shards } = this.#database;
    if (refusal.reason === 'shards') {
      return new Error(
        `The database '${name}' was made with shards: ${refusal.stored}, and cannot be opened with ${shards}`,
      );
    }
    const error = refusal.reason === 'storage' ? storageError(refusal.code) : new StorageError('INTERRUPTED');
    if (error.code === 'DAMAGED') error.salvage = () => body;
    return error;
  }
}
