/** The journal's store, on a Durable Object's SQLite. All that is written in one turn commits together. */
import type { Sql } from './platform.js';

/** The journal's keys are not negative. */
const SHARDS_KEY = -1;

export class Rows {
  readonly #sql: Sql;

  constructor(sql: Sql) {
    this.#sql = sql;
    // Under any other kind of key, a write would also be billed for a row of the index.
    sql.exec('CREATE TABLE IF NOT EXISTS redlet (key INTEGER PRIMARY KEY, record BLOB NOT NULL)');
  }

  read(from: number, to: number, limit: number): Uint8Array[] {
    const query = 'SELECT record FROM redlet WHERE key >= ? AND key < ? ORDER BY key LIMIT ?';
    const rows = this.#sql.exec(query, from, to, limit).toArray();
    return rows.map(({ record }) => new Uint8Array(record as ArrayBuffer));
  }

  add(key: number, record: Uint8Array | number): void {
    this.#sql.exec('INSERT OR REPLACE INTO redlet VALUES (?, ?)', key, record);
  }

  remove(from: number, to: number): void {
    this.#sql.exec('DELETE FROM redlet WHERE key >= ? AND key < ?', from, to);
  }

  /** The number of shards of the database that this object belongs to, unless it has never been used. */
  readShards(): number | undefined {
    const [row] = this.#sql.exec('SELECT record FROM redlet WHERE key = ?', SHARDS_KEY).toArray();
    return row?.record as number | undefined;
  }

  writeShards(shards: number): void {
    this.add(SHARDS_KEY, shards);
  }
}
