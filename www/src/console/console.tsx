import type { ComponentChildren, ComponentProps } from 'preact';
import { useEffect, useMemo, useRef } from 'preact/hooks';
import { IconButton } from '../ui/icon.tsx';
import { EntryView } from './entry.tsx';
import { Prompt } from './prompt.tsx';
import type { Entry, Session } from './session.ts';

interface Props extends Pick<ComponentProps<typeof Prompt>, 'session' | 'onPaste'> {
  title: string;
  actions?: ComponentChildren;
  /** Shown while the transcript is empty. */
  children?: ComponentChildren;
}

export function Console({ session, title, actions, onPaste, children }: Props) {
  return (
    <section class="console panel" aria-label={title}>
      <header class="bar">
        <h2>{title}</h2>
        <IconButton icon="trash" label={`Clear ${title.toLowerCase()}`} onClick={() => session.clear()} />
        {actions}
      </header>
      <Transcript session={session} label={`${title} transcript`}>
        {children}
      </Transcript>
      <Listening session={session} />
      <Prompt session={session} label={`${title} command`} onPaste={onPaste} />
    </section>
  );
}

function Listening({ session }: { session: Session }) {
  if (!session.listening.value) return null;
  return (
    <div class="listening">
      <span class="pulse" />
      <span>Listening to {session.listening}</span>
      <button type="button" class="more" onClick={() => session.stop()}>
        Stop
      </button>
    </div>
  );
}

/** An entry is drawn again only when its own outcome changes. */
const Kept = ({ entry }: { entry: Entry }) => useMemo(() => <EntryView entry={entry} />, [entry]);

/** Stays at its end as it grows, unless the visitor has gone back to read. */
function Transcript({ session, label, children }: { session: Session; label: string; children: ComponentChildren }) {
  const box = useRef<HTMLDivElement>(null);
  const follows = useRef(true);
  const lastTop = useRef(0);
  const entries = session.entries.value;
  const lastCommand = entries.findLast(({ line }) => line !== undefined);
  const toEnd = () => follows.current && box.current?.scrollTo(0, box.current.scrollHeight);

  useEffect(() => {
    const observer = new ResizeObserver(toEnd);
    for (const element of [box.current!, box.current!.firstElementChild!]) observer.observe(element);
    return () => observer.disconnect();
  }, []);
  useEffect(() => {
    follows.current = true;
  }, [lastCommand]);
  useEffect(() => void toEnd(), [entries]);

  function onScroll() {
    const { scrollTop, scrollHeight, clientHeight } = box.current!;
    if (scrollHeight - scrollTop - clientHeight < 8) follows.current = true;
    else if (scrollTop < lastTop.current) follows.current = false;
    lastTop.current = scrollTop;
  }

  function onClick(event: Event) {
    if ((event.target as Element).closest('.reply .more')) follows.current = false;
  }

  return (
    <div
      ref={box}
      class="transcript"
      role="log"
      aria-label={label}
      tabIndex={0}
      onScroll={onScroll}
      onClickCapture={onClick}
    >
      <div>{entries.length === 0 ? children : entries.map((entry) => <Kept key={entry.id} entry={entry} />)}</div>
    </div>
  );
}
