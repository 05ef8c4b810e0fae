/** One key: its heading, and the view that suits its type. */
import type { ComponentType } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Value as Argument } from 'redlet';
import type { Session } from '../console/session.ts';
import { asWord, escapeBytes, unescapeBytes } from '../text/bytes.ts';
import { findCommand } from '../text/syntax.ts';
import { splitWords, textsOf } from '../text/words.ts';
import { Clipped } from '../ui/clipped.tsx';
import { useQuery } from '../ui/hooks.ts';
import { IconButton } from '../ui/icon.tsx';
import { BLOOM, Countdown, describeLength, readFacts, TypeTag } from './facts.tsx';
import { SortedSetView } from './views/sorted-set.tsx';
import { StreamView } from './views/stream.tsx';
import { StringView } from './views/string.tsx';
import { BloomView, HashView, ListView, SetView } from './views/tables.tsx';
import type { ViewProps } from './views/view.tsx';

const VIEWS: Record<string, ComponentType<ViewProps> | undefined> = {
  string: StringView,
  hash: HashView,
  list: ListView,
  set: SetView,
  zset: SortedSetView,
  stream: StreamView,
  [BLOOM]: BloomView,
};

/** The key that the console last named, until the visitor picks another. */
export function useFocusedKey(session: Session): [string | undefined, (name: string) => void] {
  const [name, setName] = useState<string>();
  useEffect(() => {
    let seen = 0;
    return session.entries.subscribe((entries) => {
      const { id = 0, line = '' } = entries.at(-1) ?? {};
      if (id <= seen) return;
      seen = id;
      const words = splitWords(line);
      const command = findCommand(textsOf(words));
      const key = command?.arguments[0]?.type === 'key' && words[command.name.split('|').length];
      if (key) setName(escapeBytes(key.bytes));
    });
  }, [session]);
  return [name, setName];
}

/** Give it a `key`, so that it starts afresh for each name. */
export function Value({ session, name }: { session: Session; name: string | undefined }) {
  const { data: facts, error } = useQuery(
    session,
    async (reader) => (name === undefined ? undefined : readFacts(reader, name)),
    [name],
  );
  const [failure, setFailure] = useState<string>();
  if (name === undefined) return <div class="value" />;
  const bytes = unescapeBytes(name);
  const View = facts && VIEWS[facts.type];

  async function edit(command: string, ...args: Argument[]): Promise<boolean> {
    const words = [bytes, ...args].map((word) => (word instanceof Uint8Array ? asWord(word) : word));
    const [reply] = (await session.run([command, ...words].join(' '))).outcome.value!.replies;
    setFailure(reply.type === 'error' ? reply.value : undefined);
    return reply.type !== 'error';
  }

  return (
    <section class="value" aria-label="Value" tabIndex={0}>
      <header>
        <h2>
          <Clipped text={name || '""'} />
        </h2>
        {View && <IconButton icon="trash" label="Delete this key" onClick={() => edit('DEL')} />}
      </header>
      {View && (
        <p class="facts">
          <TypeTag type={facts.type} />
          <span>{describeLength(facts)}</span>
          {facts.expiresAt === undefined ? (
            <span>no expiry</span>
          ) : (
            <span>
              expires in <Countdown until={facts.expiresAt} />
            </span>
          )}
        </p>
      )}
      {(failure ?? error) && (
        <p class="problem" role="alert">
          {failure ?? error}
        </p>
      )}
      {View && <View session={session} name={bytes} length={facts.length} edit={edit} />}
      {facts?.type === 'none' && <p class="soft">There is no such key now.</p>}
    </section>
  );
}
