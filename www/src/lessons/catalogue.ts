import { CACHING } from './content/caching.ts';
import { COLLECTIONS } from './content/collections.ts';
import { COUNTING } from './content/counting.ts';
import { OPERATING } from './content/operating.ts';
import { SHARING } from './content/sharing.ts';

export const GROUPS = [CACHING, COUNTING, COLLECTIONS, SHARING, OPERATING];
export const LESSONS = GROUPS.flatMap(({ lessons }) => lessons);
