import { useState } from 'preact/hooks';
import { escapeBytes } from '../text/bytes.ts';
import { count } from '../text/units.ts';

interface Props {
  text: string | Uint8Array;
  first?: number;
  /** How bytes become text. Only the part that is shown goes through it. */
  format?(bytes: Uint8Array): string;
}

/** Text that may run to megabytes, shown a part at a time. */
export function Clipped({ text, first = 2000, format = escapeBytes }: Props) {
  const [limit, setLimit] = useState(first);
  const isString = typeof text === 'string';
  return (
    <>
      {isString ? text.slice(0, limit) : format(text.subarray(0, limit))}
      {text.length > limit && (
        <button type="button" class="more" onClick={() => setLimit(limit * 4)}>
          {count(text.length - limit)} more {isString ? 'characters' : 'bytes'}
        </button>
      )}
    </>
  );
}
