/**
 * Places, drawn by their distance and bearing from the centre of the search. In that projection the search is a true
 * circle, at any latitude and across the date line.
 */
import { useEffect, useState } from 'preact/hooks';
import type { Entry } from '../../console/session.ts';
import { escapeBytes } from '../../text/bytes.ts';
import { splitWords } from '../../text/words.ts';
import { useQuery } from '../../ui/hooks.ts';
import type { ViewProps } from './view.tsx';

type Point = [longitude: number, latitude: number];

interface Search {
  centre: Point | string;
  kilometres?: number;
}

/** In kilometres, as Redis has it. */
const EARTH_RADIUS = 6372.797560856;
const UNITS: Record<string, number> = { m: 0.001, km: 1, mi: 1.60934, ft: 0.0003048 };
const [WIDTH, HEIGHT, PADDING] = [360, 260, 30];
const MOST_LABELS = 20;

/** East and south of the centre, in kilometres. */
function project(centre: Point, place: Point): Point {
  const { sin, cos, atan2, hypot, PI } = Math;
  const [from, to, turn] = [centre[1], place[1], place[0] - centre[0]].map((degrees) => (degrees * PI) / 180);
  const [east, north] = [sin(turn) * cos(to), cos(from) * sin(to) - sin(from) * cos(to) * cos(turn)];
  const distance = EARTH_RADIUS * atan2(hypot(east, north), sin(from) * sin(to) + cos(from) * cos(to) * cos(turn));
  const bearing = atan2(east, north);
  return [distance * sin(bearing), -distance * cos(bearing)];
}

/** The circle that a command searched in this key, if it did. */
function searchOf({ line = '', outcome }: Entry, key: string): Search | undefined {
  if (!/^\s*geo/i.test(line) || outcome.value?.replies[0]?.type !== 'array') return undefined;
  const [command, name, ...rest] = splitWords(line).map(({ bytes }) => escapeBytes(bytes));
  const after = (token: string) => {
    const index = rest.findIndex((word) => word.toLowerCase() === token);
    return index < 0 ? undefined : rest.slice(index + 1);
  };
  const byMember = /^georadiusbymember/i.test(command);
  const isOld = /^georadius/i.test(command);
  const member = byMember ? rest[0] : after('frommember')?.[0];
  const [longitude, latitude] = (isOld ? rest : after('fromlonlat')) ?? [];
  const [radius, unit] = (isOld ? rest.slice(byMember ? 1 : 2) : after('byradius')) ?? [];
  if (name !== key || !unit) return undefined;
  return {
    centre: member ?? [Number(longitude), Number(latitude)],
    kilometres: Number(radius) * UNITS[unit.toLowerCase()],
  };
}

export function Places({ session, name, members }: ViewProps & { members: Uint8Array[] }) {
  const names = members.map(escapeBytes);
  const { data: places = [] } = useQuery(
    session,
    async (reader) => {
      const found = await reader.call<(string[] | null)[]>('geopos', name, ...members);
      return found.flatMap((at, index) => (at ? [{ label: names[index], at: at.map(Number) as Point }] : []));
    },
    [names.join('\n')],
  );
  const [search, setSearch] = useState<Search>({ centre: names[0] });
  const asked = session.entries.value.findLast((entry) => searchOf(entry, escapeBytes(name)));
  useEffect(() => asked && setSearch(searchOf(asked, escapeBytes(name))!), [asked]);
  if (places.length === 0) return null;

  const middle = places.find(({ label }) => label === search.centre) ?? places[0];
  const points = places.map(({ label, at }) => {
    const [x, y] = project(typeof search.centre === 'string' ? middle.at : search.centre, at);
    return { label, x, y, distance: Math.hypot(x, y) };
  });
  const farthest = Math.max(0.1, ...points.map(({ distance }) => distance));
  const radius = search.kilometres ?? Number((farthest / 2).toPrecision(2));
  const [left, right] = extent(
    points.map(({ x }) => x),
    radius,
  );
  const [top, bottom] = extent(
    points.map(({ y }) => y),
    radius,
  );
  const scale = Math.min((WIDTH - 2 * PADDING) / (right - left), (HEIGHT - 2 * PADDING) / (bottom - top));
  const inside = points.filter(({ distance }) => distance <= radius);
  const caption = `${inside.length} of ${points.length} within ${Number(radius.toPrecision(4))} km`;

  return (
    <figure class="places">
      <svg viewBox={`0 0 ${WIDTH} ${HEIGHT}`} role="img" aria-label={`${caption}: ${inside.map(({ label }) => label)}`}>
        <g transform={`translate(${(WIDTH - (left + right) * scale) / 2} ${(HEIGHT - (top + bottom) * scale) / 2})`}>
          <circle class="radius" r={radius * scale} />
          <path d="M-7 0H7M0-7V7" />
          {points.map(({ label, x, y, distance }) => (
            <g
              key={label}
              class={distance <= radius ? 'inside' : undefined}
              transform={`translate(${x * scale} ${y * scale})`}
            >
              <circle r="4" />
              {points.length <= MOST_LABELS ? <text y="-9">{label.slice(0, 24)}</text> : <title>{label}</title>}
            </g>
          ))}
        </g>
      </svg>
      <figcaption>
        <span>{caption} of</span>
        <select
          class="field"
          aria-label="Centre of the search"
          value={typeof search.centre === 'string' ? middle.label : ''}
          onChange={(event) => setSearch({ centre: event.currentTarget.value, kilometres: radius })}
        >
          {typeof search.centre !== 'string' && <option value="">{search.centre.join(', ')}</option>}
          {places.map(({ label }) => (
            <option key={label} value={label}>
              {label.slice(0, 40)}
            </option>
          ))}
        </select>
        <input
          type="range"
          aria-label="Radius in kilometres"
          min="0"
          max={farthest * 1.05}
          step="any"
          value={radius}
          onInput={(event) => setSearch({ ...search, kilometres: event.currentTarget.valueAsNumber })}
        />
      </figcaption>
    </figure>
  );
}

/** The span that holds the places and the circle, and is never empty. */
const extent = (values: number[], radius: number): Point => [
  Math.min(-radius, ...values),
  Math.max(radius, 0.001, ...values),
];
