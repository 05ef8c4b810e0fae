/** A sorted set, as ranked bars or, if its scores look like geohashes, as places. */

import { useState } from 'preact/hooks';
import { pairs } from '../../reader.ts';
import { decode, escapeBytes } from '../../text/bytes.ts';
import { Modes } from '../../ui/buttons.tsx';
import { Clipped } from '../../ui/clipped.tsx';
import { Places } from './places.tsx';
import { usePage, type ViewProps } from './view.tsx';

const isGeohash = (score: number) => Number.isInteger(score) && score > 1e14 && score < 2 ** 52;

export function SortedSetView(props: ViewProps) {
  const [mode, setMode] = useState<'Map' | 'Ranks'>('Map');
  const [flat, more] = usePage(props, (reader, limit) =>
    reader.bytes('zrevrange', props.name, 0, limit - 1, 'withscores'),
  );
  if (!flat?.length) return null;
  const ranked = pairs(flat).map(([member, score]) => ({ member, text: decode(score), score: Number(decode(score)) }));
  const hasPlaces = ranked.every(({ score }) => isGeohash(score));
  const finite = ranked.map(({ score }) => score).filter(Number.isFinite);
  const [least, most] = [Math.min(0, finite.at(-1) ?? 0), Math.max(0, finite[0] ?? 0)];
  const share = (score: number, text: string) => (text === 'inf' ? 1 : (score - least) / (most - least) || 0);
  return (
    <>
      {hasPlaces && <Modes modes={['Map', 'Ranks']} mode={mode} onChange={setMode} />}
      {hasPlaces && mode === 'Map' ? (
        <Places {...props} members={ranked.map(({ member }) => member)} />
      ) : (
        <ol class="ranks">
          {ranked.map(({ member, text, score }, index) => (
            <li key={escapeBytes(member)}>
              <span class="soft">{index + 1}</span>
              <span>
                <Clipped text={member} />
              </span>
              <span class="score">{text}</span>
              <span class="track">
                <i style={{ width: `${100 * share(score, text)}%` }} />
              </span>
            </li>
          ))}
        </ol>
      )}
      {more}
    </>
  );
}
