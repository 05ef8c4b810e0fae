import type { WaitOptions } from './bell.js';

export interface QueueOptions {
  /** How long a job stays with a consumer that stops renewing it. The default is 30,000. */
  leaseMs?: number;
  /** How often a job is delivered before it goes to the dead-letter list. The default is 3. */
  attempts?: number;
  /** The pause after a failed attempt, or a function of its number. By default 1 s, doubling up to an hour. */
  backoffMs?: number | ((attempt: number) => number);
}

export interface AddOptions {
  /** Higher goes first; equals go in the order in which they were added. The default is 0. */
  priority?: number;
  delayMs?: number;
  /** In place of the queue's. */
  attempts?: number;
}

export interface Job<Data> {
  readonly id: string;
  readonly data: Data;
  /** 1 on the first delivery. */
  readonly attempt: number;
  /** Aborted with a `LeaseLostError` when the lease is lost: another consumer may then have the job. */
  readonly signal: AbortSignal;
  /** Removes the job. Resolves to `false` if it was no longer this consumer's. */
  ack(): Promise<boolean>;
  /** Has the job retried, or after its last attempt kept as a dead letter. Resolves as `ack` does. */
  fail(error?: unknown): Promise<boolean>;
}

export interface DeadLetter<Data> {
  id: string;
  data: Data;
  attempts: number;
  /** The last attempt's error, as text. */
  error: string;
}

export interface QueueCounts {
  ready: number;
  delayed: number;
  active: number;
  dead: number;
}

export interface ConsumeOptions<Data> {
  /** How many jobs run at once. The default is 1. */
  concurrency?: number;
  /** Hears what a handler throws, lost leases and the client's failures. By default they go to the console. */
  onError?: (error: unknown, job?: Job<Data>) => void;
}

export interface Consumer {
  /** Takes no more jobs, and resolves when those that are running have finished. */
  close(): Promise<void>;
}

export interface Queue<Data> {
  /** Stores `data` as JSON, and gives the job's id. */
  add(data: Data, options?: AddOptions): Promise<string>;
  /** Runs `handler` for each job. The job is acknowledged when it returns, and failed when it throws. */
  consume(handler: (job: Job<Data>) => unknown, options?: ConsumeOptions<Data>): Consumer;
  /** Waits for a job, whose lease is renewed until `ack` or `fail`. Gives `null` at the timeout. */
  take(options?: WaitOptions & { timeoutMs?: undefined }): Promise<Job<Data>>;
  take(options: WaitOptions): Promise<Job<Data> | null>;
  counts(): Promise<QueueCounts>;
  /** Jobs that used up their attempts, oldest first: by default the first 100. */
  deadLetters(range?: { offset?: number; count?: number }): Promise<DeadLetter<Data>[]>;
  /** Queues a dead letter again, with all its attempts. Says whether there was one with this id. */
  retryDeadLetter(id: string): Promise<boolean>;
  removeDeadLetter(id: string): Promise<boolean>;
}
