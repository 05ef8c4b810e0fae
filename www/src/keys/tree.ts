/**
 * The tree of keys, kept as one sorted list of names. The keys of a folder are a run of that list, whose end a binary
 * search finds, so drawing costs the rows that are open and not the keys under them.
 */
import type { Reader } from '../reader.ts';
import { escapeBytes } from '../text/bytes.ts';

export interface Row {
  /** A key's name, or a folder's prefix with its colon. */
  path: string;
  label: string;
  depth: number;
  /** For a folder. */
  keys?: number;
  isOpen?: boolean;
}

const DEEPEST = 8;

/** Every key's name, escaped and sorted. Starting from the last list makes the sort nearly free. */
export async function scanNames(reader: Reader, previous: string[], signal: AbortSignal): Promise<string[]> {
  const found = new Set<string>();
  for await (const keys of reader.scan(['scan'], 'count', 2000)) {
    signal.throwIfAborted();
    for (const key of keys) found.add(escapeBytes(key));
  }
  const kept = previous.filter((name) => found.delete(name));
  return found.size === 0 && kept.length === previous.length ? previous : kept.concat([...found]).sort();
}

/** Plain text matches anywhere in a name. With `*` or `?` it is a pattern for the whole name. */
export function filterNames(names: string[], filter: string): string[] {
  if (filter === '') return names;
  const pattern = filter.toLowerCase();
  if (!/[*?]/.test(pattern)) return names.filter((name) => name.toLowerCase().includes(pattern));
  return names.filter((name) => matches(name.toLowerCase(), pattern));
}

/** Goes back only to the last star, so no pattern can take exponential time. */
function matches(name: string, pattern: string): boolean {
  let [at, next, star, resume] = [0, 0, -1, 0];
  while (at < name.length) {
    if (pattern[next] === '*') [star, resume] = [++next, at];
    else if (pattern[next] === '?' || pattern[next] === name[at]) {
      at++;
      next++;
    } else if (star < 0) return false;
    else {
      at = ++resume;
      next = star;
    }
  }
  return /^\**$/.test(pattern.slice(next));
}

export function rowsOf(names: string[], isOpen: (path: string, keys: number) => boolean): Row[] {
  const rows: Row[] = [];
  function walk(from: number, to: number, skip: number, depth: number): void {
    for (let at = from; at < to; ) {
      const name = names[at];
      const path = depth < DEEPEST ? name.slice(0, name.indexOf(':', skip) + 1) : '';
      const end = path && names[at + 1]?.startsWith(path) ? endOfRun(names, path, at, to) : at + 1;
      if (end === at + 1) rows.push({ path: name, label: name.slice(skip), depth });
      else {
        const keys = end - at;
        rows.push({ path, label: path.slice(skip), depth, keys, isOpen: isOpen(path, keys) });
        if (rows.at(-1)!.isOpen) walk(at, end, path.length, depth + 1);
      }
      at = end;
    }
  }
  walk(0, names.length, 0, 0);
  return rows;
}

function endOfRun(names: string[], prefix: string, from: number, to: number): number {
  let [low, high] = [from, to];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (names[middle].startsWith(prefix)) low = middle + 1;
    else high = middle;
  }
  return low;
}
