/** A stream as a timeline, the newest entry first. */

import { pairs } from '../../reader.ts';
import { decode } from '../../text/bytes.ts';
import { Clipped } from '../../ui/clipped.tsx';
import { usePage, type ViewProps } from './view.tsx';

/** An ID starts with a time, unless its writer chose a small number or a vast one. */
function timeOf(id: string): string | undefined {
  const time = Number.parseInt(id, 10);
  return time > 1e11 && time < 1e14
    ? new Date(time).toLocaleString([], { dateStyle: 'medium', timeStyle: 'medium' })
    : undefined;
}

export function StreamView(props: ViewProps) {
  const [entries, more] = usePage(props, (reader, limit) =>
    reader.bytes<[Uint8Array, Uint8Array[]][]>('xrevrange', props.name, '+', '-', 'count', limit),
  );
  return (
    <>
      <ol class="timeline">
        {entries?.map(([id, fields]) => (
          <li key={decode(id)}>
            <p>
              <code>{decode(id)}</code> <span class="soft">{timeOf(decode(id))}</span>
            </p>
            <dl>
              {pairs(fields).map(([field, value], index) => (
                <div key={index}>
                  <dt>
                    <Clipped text={field} />
                  </dt>
                  <dd>
                    <Clipped text={value} />
                  </dd>
                </div>
              ))}
            </dl>
          </li>
        ))}
      </ol>
      {more}
    </>
  );
}
