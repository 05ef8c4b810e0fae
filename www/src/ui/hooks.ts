import { useEffect, useState } from 'preact/hooks';
import type { Session } from '../console/session.ts';
import type { Reader } from '../reader.ts';
import { messageOf } from '../text/units.ts';

/** The least time between two runs of a query, while writes keep coming. */
const REST = 60;

export interface Query<T> {
  data?: T;
  error?: string;
}

/** Reads from the console's database, now and after each change. The last result stays until there is a new one. */
export function useQuery<T>(
  session: Session,
  read: (reader: Reader, signal: AbortSignal) => Promise<T>,
  inputs: unknown[],
): Query<T> {
  const [query, setQuery] = useState<Query<T>>({});
  const { workspace } = session;
  const database = session.database.value;

  useEffect(() => {
    const abort = new AbortController();
    let [isStale, isRunning] = [false, false];
    async function refresh() {
      isStale = true;
      if (isRunning) return;
      isRunning = true;
      while (isStale && !abort.signal.aborted) {
        isStale = false;
        const start = performance.now();
        const result = await workspace
          .reader(database)
          .then(async (reader) => ({ data: await read(reader, abort.signal) }))
          .catch((error) => ({ error: messageOf(error) }));
        if (!abort.signal.aborted) setQuery(result);
        await new Promise((resolve) => setTimeout(resolve, Math.max(REST, (performance.now() - start) / 2)));
      }
      isRunning = false;
    }
    const unsubscribe = workspace.revision.subscribe(refresh);
    return () => {
      abort.abort();
      unsubscribe();
    };
  }, [workspace, database, ...inputs]);

  return query;
}

/** The time, read again at each interval. */
export function useNow(interval: number): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), interval);
    return () => clearInterval(timer);
  }, [interval]);
  return now;
}
