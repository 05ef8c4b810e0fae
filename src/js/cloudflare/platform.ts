/** The parts of Cloudflare's API that Redlet uses. They are declared here so that no package of types is needed. */

/** A Durable Object binding, such as `env.REDLET`. */
export interface ObjectNamespace {
  idFromName(name: string): unknown;
  get(id: never, options?: { locationHint?: never }): ObjectStub;
}

export interface ObjectStub {
  fetch(url: string, init?: never): Promise<unknown>;
}

export interface Socket {
  binaryType: string;
  accept(): void;
  send(message: Uint8Array): void;
  close(code?: number): void;
  addEventListener(type: 'message' | 'close' | 'error', listener: (event: { data: ArrayBuffer }) => void): void;
  serializeAttachment(value: unknown): void;
  deserializeAttachment(): unknown;
}

export interface Sql {
  exec(query: string, ...values: unknown[]): { toArray(): Record<string, unknown>[] };
}

export interface ObjectState {
  readonly storage: { readonly sql: Sql; getAlarm(): Promise<number | null>; setAlarm(time: number): Promise<void> };
  acceptWebSocket(socket: never): void;
  getWebSockets(): unknown[];
}
