import { useState } from 'preact/hooks';
import { count } from '../text/units.ts';

const FIRST = 2000;

/** Text that may run to megabytes, shown a part at a time. */
export function Clipped({ text }: { text: string }) {
  const [limit, setLimit] = useState(FIRST);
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
