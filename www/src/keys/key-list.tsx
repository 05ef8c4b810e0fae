/** The tree as a list that draws only the rows in sight. */
import { useEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { Session } from '../console/session.ts';
import { count } from '../text/units.ts';
import { useQuery } from '../ui/hooks.ts';
import { Icon } from '../ui/icon.tsx';
import { Countdown, describeLength, type Facts, readFacts, TypeTag } from './facts.tsx';
import { type Row, rowsOf } from './tree.ts';

const ROW_HEIGHT = 30;
const MARGIN = 6;
/** Browsers cap an element's height, at some 17 million pixels in Firefox. */
const MOST_ROWS = 500_000;
/** A folder starts open if it has no more keys than this. */
const FEW = 20;

interface Props {
  session: Session;
  names: string[];
  selected: string | undefined;
  onSelect(name: string): void;
}

export function KeyList({ session, names, selected, onSelect }: Props) {
  const box = useRef<HTMLDivElement>(null);
  const [folds, setFolds] = useState(new Map<string, boolean>());
  const [[top, height], setWindow] = useState([0, 600]);
  const [cursor, setCursor] = useState(0);
  const rows = useMemo(() => rowsOf(names, (path, keys) => folds.get(path) ?? keys <= FEW), [names, folds]);
  const total = Math.min(rows.length, MOST_ROWS);
  const active = Math.min(cursor, total - 1);
  const first = Math.max(0, Math.min(Math.floor(top / ROW_HEIGHT), total - 1) - MARGIN);
  const shown = rows.slice(first, first + Math.ceil(height / ROW_HEIGHT) + 2 * MARGIN);
  const paths = shown.filter((row) => !row.keys).map((row) => row.path);
  const { data: facts } = useQuery(
    session,
    async (reader) =>
      new Map(await Promise.all(paths.map(async (path) => [path, await readFacts(reader, path)] as const))),
    [paths.join('\n')],
  );

  const measure = () => box.current && setWindow([box.current.scrollTop, box.current.clientHeight]);
  useEffect(() => {
    const observer = new ResizeObserver(measure);
    observer.observe(box.current!);
    return () => observer.disconnect();
  }, []);

  const fold = ({ path }: Row, isOpen: boolean) => setFolds(new Map(folds).set(path, isOpen));

  function choose(index: number) {
    setCursor(index);
    if (rows[index].keys) fold(rows[index], !rows[index].isOpen);
    else onSelect(rows[index].path);
  }

  function reveal(index: number) {
    const element = box.current!;
    const y = index * ROW_HEIGHT;
    element.scrollTop = Math.min(y, Math.max(element.scrollTop, y + ROW_HEIGHT - element.clientHeight));
    setCursor(index);
  }

  function moveTo(wanted: number) {
    const index = Math.max(0, Math.min(total - 1, wanted));
    reveal(index);
    if (!rows[index].keys) onSelect(rows[index].path);
  }

  // The console may name a key that is out of sight, or that the list does not have yet.
  const selectedIndex = useMemo(() => rows.findIndex(({ path, keys }) => !keys && path === selected), [rows, selected]);
  const isListed = selectedIndex >= 0;
  useEffect(() => void (isListed && reveal(selectedIndex)), [selected, isListed]);

  function onKeyDown(event: KeyboardEvent) {
    const row = rows[active];
    const page = Math.floor(height / ROW_HEIGHT);
    const moves: Record<string, number> = {
      ArrowDown: 1,
      ArrowUp: -1,
      PageDown: page,
      PageUp: -page,
      End: total,
      Home: -total,
    };
    if (event.key in moves) moveTo(active + moves[event.key]);
    else if (event.key === 'Enter' || event.key === ' ') choose(active);
    else if (event.key === 'ArrowRight' && row.keys) fold(row, true);
    else if (event.key === 'ArrowLeft' && row.isOpen) fold(row, false);
    else if (event.key === 'ArrowLeft' && row.depth > 0)
      moveTo(rows.findLastIndex(({ depth }, index) => index < active && depth < row.depth));
    else return;
    event.preventDefault();
  }

  return (
    <div
      ref={box}
      class="key-list"
      role="tree"
      aria-label="Keys"
      aria-activedescendant={shown[active - first] && `row-${active}`}
      tabIndex={0}
      onScroll={measure}
      onKeyDown={onKeyDown}
    >
      <div style={{ height: `${total * ROW_HEIGHT}px`, paddingTop: `${first * ROW_HEIGHT}px` }}>
        {shown.map((row, offset) => (
          // biome-ignore lint/a11y/useKeyWithClickEvents lint/a11y/useFocusableInteractive: the tree has the focus and the keys.
          <div
            key={`${!row.keys}${row.path}`}
            id={`row-${first + offset}`}
            class={first + offset === active ? 'key-row active' : 'key-row'}
            role="treeitem"
            aria-level={row.depth + 1}
            aria-expanded={row.isOpen}
            aria-selected={!row.keys && row.path === selected}
            style={{ height: `${ROW_HEIGHT}px`, paddingLeft: `${12 + row.depth * 16}px` }}
            onClick={() => choose(first + offset)}
          >
            <RowContents row={row} facts={facts?.get(row.path)} />
          </div>
        ))}
      </div>
    </div>
  );
}

function RowContents({ row, facts }: { row: Row; facts: Facts | undefined }) {
  return (
    <>
      {row.keys ? <Icon name="chevron" /> : <TypeTag type={facts?.type ?? ''} />}
      <span class="name">{row.label.slice(0, 200) || '""'}</span>
      {!row.keys && facts?.expiresAt !== undefined && <Countdown until={facts.expiresAt} />}
      <span class="measure">{row.keys ? count(row.keys) : facts && describeLength(facts)}</span>
    </>
  );
}
