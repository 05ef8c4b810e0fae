/** What the views of a value share. */
import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import type { Value } from 'redlet';
import type { Session } from '../../console/session.ts';
import type { Reader } from '../../reader.ts';
import { escapeBytes, unescapeBytes } from '../../text/bytes.ts';
import { Clipped } from '../../ui/clipped.tsx';
import { useQuery } from '../../ui/hooks.ts';

/** A longer value is shown a part at a time, and edited in the console. */
const LONGEST_CELL = 10_000;

export interface ViewProps {
  session: Session;
  name: Uint8Array;
  length: number;
  /** Runs a command on this key in the console, and says whether it worked. */
  edit(command: string, ...args: Value[]): Promise<boolean>;
}

/** Reads the first `limit` items, and gives the button that raises the limit. */
export function usePage<T>(
  { session, length }: ViewProps,
  read: (reader: Reader, limit: number) => Promise<T>,
  page = 100,
): [T | undefined, ComponentChildren] {
  const [limit, setLimit] = useState(page);
  const { data } = useQuery(session, (reader) => read(reader, limit), [limit]);
  const more = length > limit && (
    <button type="button" class="more" onClick={() => setLimit(limit + page)}>
      Show more
    </button>
  );
  return [data, more];
}

/** Edits bytes in their escaped form, so that none is lost. Enter or leaving saves, and Esc undoes. */
export function Cell({ bytes, label, onSave }: { bytes: Uint8Array; label: string; onSave(bytes: Uint8Array): void }) {
  const [typed, setTyped] = useState<string>();
  if (bytes.length > LONGEST_CELL) return <Clipped text={bytes} />;
  const text = escapeBytes(bytes);
  function save() {
    if (typed !== undefined && typed !== text) onSave(unescapeBytes(typed));
    setTyped(undefined);
  }
  function onKeyDown({ key, isComposing }: KeyboardEvent) {
    if (key === 'Enter' && !isComposing) save();
    if (key === 'Escape') setTyped(undefined);
  }
  return (
    <input
      class="cell"
      aria-label={label}
      spellcheck={false}
      autocapitalize="off"
      value={typed ?? text}
      onInput={(event) => setTyped(event.currentTarget.value)}
      onBlur={save}
      onKeyDown={onKeyDown}
    />
  );
}
