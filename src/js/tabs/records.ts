/** The one step of `src/web/tabs/store.rs` that must be JavaScript. */
export const records = {
  /**
   * Makes one request in a transaction of its own, and commits it. A context that stops in between
   * blocks every other's writes. A debugger stops at the entry of a function, and each call from
   * wasm has one, so these lines call nothing but the browser.
   */
  transact(
    database: IDBDatabase,
    store: string,
    method: 'getAll' | 'add' | 'delete',
    first: Uint8Array | IDBKeyRange,
    second: number,
    flush: boolean,
  ): IDBRequest {
    const mode = method === 'getAll' ? 'readonly' : 'readwrite';
    const transaction = database.transaction(store, mode, { durability: flush ? 'strict' : 'default' });
    const request = transaction.objectStore(store)[method as 'add'](first, second);
    transaction.commit();
    return request;
  },
};
