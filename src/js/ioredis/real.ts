// By its file, so that an alias from `ioredis` to `redlet/ioredis` does not lead back here.
import ioredis from 'ioredis/built/index.js';

/** The user's own ioredis. */
export const real = ioredis as unknown as typeof import('ioredis');
