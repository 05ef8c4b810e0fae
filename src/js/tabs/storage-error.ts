/** In the order of the engine's codes, which count from 1. */
const CAUSES = {
  QUOTA: 'The storage quota is full, so the write was not made',
  UNAVAILABLE: 'The storage failed, or this context may not use it',
  FENCED: 'Another tab took over before background writes were stored',
  DAMAGED: 'The stored database is damaged. It was left as it is; salvage() exports what can be read',
  NEWER_FORMAT: 'A later version of Redlet has written or is running this database. Load that version',
  INTERRUPTED: 'The engine stopped during the call, which may or may not have taken effect',
  UNSUPPORTED:
    'A named database needs IndexedDB, BroadcastChannel and Web Locks, which a browser gives only to HTTPS pages and localhost. open() with no name works anywhere',
};

export type StorageErrorCode = keyof typeof CAUSES;

/** A failure of storage, as against a command's own `ReplyError`. */
export class StorageError extends Error {
  override readonly name = 'StorageError';
  readonly code: StorageErrorCode;
  /** With the code `DAMAGED`: gives a dump.rdb of the data as it was before the damaged record. */
  declare salvage?: () => Uint8Array;

  constructor(code: StorageErrorCode, options?: ErrorOptions) {
    super(CAUSES[code], options);
    this.code = code;
  }
}

/** The error for one of the engine's codes. */
export function storageError(code: number): StorageError {
  return new StorageError(Object.keys(CAUSES)[code - 1] as StorageErrorCode);
}
