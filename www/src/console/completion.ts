/** What could stand where the visitor is typing: a command, one of its options, or a key that exists. */
import { commands } from 'redlet/commands';
import { asWord, encode } from '../text/bytes.ts';
import { describe, expectedAt, follow, titleOf } from '../text/syntax.ts';
import { splitWords, textsOf } from '../text/words.ts';
import type { Session } from './session.ts';

export interface Completions {
  /** The line up to the word that is being typed. */
  before: string;
  words: string[];
}

const MOST = 12;
const [BACKSLASH, STAR] = encode('\\*');
const TITLES = [...commands.map(titleOf), 'HELP', 'CLEAR'].sort((a, b) => a.length - b.length);

function splitAtLastWord(line: string) {
  const words = splitWords(line);
  const last = words.at(-1)?.end === line.length ? words.pop() : undefined;
  return { done: textsOf(words), last, before: line.slice(0, last?.start) };
}

export async function complete(line: string, session: Session): Promise<Completions> {
  const { done, last, before } = splitAtLastWord(line);
  if (done.length === 0 && !last) return { before, words: [] };
  const typed = last?.text.toUpperCase() ?? '';
  const lead = (done[0]?.toUpperCase() === 'HELP' ? done.slice(1) : done).map((word) => `${word.toUpperCase()} `);
  const names = TITLES.filter((title) => title.startsWith(lead.join(''))).map((title) => title.split(' ')[lead.length]);
  const position = follow(done);
  const expected = position ? expectedAt(position) : [];
  const tokens = expected.flatMap((leaf) => (leaf.type === 'token' ? leaf.token : []));
  const keys = expected.some(({ type }) => type === 'key') ? await findKeys(last?.bytes, session).catch(() => []) : [];
  const words = new Set([...keys, ...[...names, ...tokens].filter((word) => word.startsWith(typed))]);
  return { before, words: [...words].slice(0, MOST) };
}

async function findKeys(prefix: Uint8Array = new Uint8Array(), session: Session): Promise<string[]> {
  const reader = await session.workspace.reader(session.database.value);
  const pattern = Uint8Array.from([...prefix].flatMap((byte) => [BACKSLASH, byte]).concat(STAR));
  const found: string[] = [];
  for await (const keys of reader.scan(['scan'], 'match', pattern, 'count', 2000)) {
    found.push(...keys.slice(0, MOST).map(asWord));
    if (found.length >= MOST) break;
  }
  return found.sort();
}

/** The command that is being typed, and the part of its syntax that is still to come. */
export function hintFor(line: string): { title: string; rest: string; help: string } | undefined {
  const { done, last } = splitAtLastWord(line);
  const position = follow(last && done.length === 0 ? [last.text] : done);
  if (!position) return undefined;
  const { command, states } = position;
  const hasArguments = done.length > command.name.split('|').length;
  const rest = states[0] ? `${hasArguments ? '… ' : ''}${describe(states[0])}` : command.syntax;
  return { title: titleOf(command), rest, help: command.help };
}
