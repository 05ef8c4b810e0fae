/** The named databases of this origin. None of this needs the engine. */
import { StorageError } from './storage-error.js';

const PREFIX = 'redlet:';

/** The name of a database in IndexedDB. Throws where a named database cannot be opened. */
export function storedName(name: string): string {
  if (typeof name !== 'string' || name === '')
    throw new TypeError("A database's name must be a string that is not empty");
  requireSupport();
  return PREFIX + name;
}

function requireSupport(): void {
  const { indexedDB, BroadcastChannel, navigator } = globalThis;
  if (!indexedDB || !BroadcastChannel || !navigator?.locks) throw new StorageError('UNSUPPORTED');
}

async function askStorage<T>(ask: () => Promise<T>): Promise<T> {
  try {
    return await ask();
  } catch (cause) {
    throw new StorageError('UNAVAILABLE', { cause });
  }
}

/** The names of the databases that are stored for this origin, sorted. */
export async function listDatabases(): Promise<string[]> {
  requireSupport();
  const databases = await askStorage(() => indexedDB.databases());
  return databases.flatMap(({ name }) => (name?.startsWith(PREFIX) ? name.slice(PREFIX.length) : [])).sort();
}

/** Deletes a stored database, damaged or not. Clients that have it open emit `reset`, and go on with an empty one. */
export async function deleteDatabase(name: string): Promise<void> {
  const stored = storedName(name);
  await askStorage(
    () =>
      new Promise((resolve, reject) => {
        const request = indexedDB.deleteDatabase(stored);
        request.onsuccess = resolve;
        request.onerror = () => reject(request.error);
      }),
  );
}

/** Asks the browser not to evict this origin's data, and says whether it agreed. A worker can only find out, not ask. */
export async function requestPersistence(): Promise<boolean> {
  requireSupport();
  const { storage } = navigator;
  return askStorage(() => (storage.persist ? storage.persist() : storage.persisted()));
}
