import { useMemo, useRef, useState } from 'preact/hooks';
import type { Session } from '../console/session.ts';
import { count, plural } from '../text/units.ts';
import { useQuery } from '../ui/hooks.ts';
import { KeyList } from './key-list.tsx';
import { filterNames, scanNames } from './tree.ts';
import { useFocusedKey, Value } from './value.tsx';
import { Welcome } from './welcome.tsx';

const DATABASES = Array.from({ length: 16 }, (_, index) => index);

/** It shows the database that the console has selected, and its edits run there, as commands. */
export default function Keys({ session }: { session: Session }) {
  const [filter, setFilter] = useState('');
  const [focused, setFocused] = useFocusedKey(session);
  const previous = useRef<string[]>([]);
  const { data: all, error } = useQuery(session, (reader, signal) => scanNames(reader, previous.current, signal), []);
  previous.current = all ?? [];
  const names = useMemo(() => filterNames(all ?? [], filter), [all, filter]);
  const selected = focused ?? names[0];

  return (
    <div class="panel keys">
      <header class="bar">
        <h1>
          Keys{' '}
          <span class="soft">
            {all && (filter ? `${count(names.length)} of ${count(all.length)}` : count(all.length))}
          </span>
        </h1>
        <input
          class="field"
          type="search"
          aria-label="Filter the keys"
          placeholder="Filter, or user:*"
          value={filter}
          onInput={(event) => setFilter(event.currentTarget.value)}
        />
        <select
          class="field"
          aria-label="Database"
          value={session.database.value}
          onChange={(event) => session.run(`SELECT ${event.currentTarget.value}`)}
        >
          {DATABASES.map((index) => (
            <option key={index} value={index}>
              db {index}
            </option>
          ))}
        </select>
      </header>
      {error && <p class="problem">{error}</p>}
      {all?.length === 0 && <Welcome session={session} />}
      {!!all?.length && (
        <div class="browser">
          {names.length > 0 ? (
            <KeyList session={session} names={names} selected={selected} onSelect={setFocused} />
          ) : (
            <p class="key-list empty">None of {plural(all.length, 'key')} matches.</p>
          )}
          <Value key={selected} session={session} name={selected} />
        </div>
      )}
    </div>
  );
}
