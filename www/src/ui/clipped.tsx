import { useState } from 'preact/hooks';
import { count } from '../text/units.ts';

/** Text that may run to megabytes, shown a part at a time. */
export function Clipped({ text, first = 2000 }: { text: string; first?: number }) {
  const [limit, setLimit] = useState(first);
  if (text.length <= limit) return <>{text}</>;
  return (
    <>
      {text.slice(0, limit)}
      <button type="button" class="more" onClick={() => setLimit(limit * 4)}>
        {count(text.length - limit)} more characters
      </button>
    </>
  );
}
