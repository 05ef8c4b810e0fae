/**
 * Reads a script as its writer meant it. Text with prompts is a transcript: what follows a prompt runs, and the rest
 * is output. Without prompts, each line is a command. Nothing in doubt is guessed: it becomes a problem with its line.
 */
import { findCommand, isComplete } from '../text/syntax.ts';
import { faultOf, splitWords, textsOf, UNCLOSED } from '../text/words.ts';
import { commentStart } from './comments.ts';
import { straighten } from './typography.ts';

export interface Step {
  /** From 1. */
  line: number;
  kind: 'run' | 'skip' | 'problem';
  /** The command as it will run, or else the line as it is. */
  text: string;
  note: string;
}

type Reading = Omit<Step, 'line'>;

export const MOST_CHARACTERS = 1_000_000;
const NOT_TEXT = 'This line has a NUL or bytes that are not UTF-8. Save the file as UTF-8, or load a dump.rdb in Data';
const TOO_LONG = 'A script can have a million characters. For more data, upload a dump.rdb';

const PROMPT =
  /^(?:(?:redis|valkey)\s)?(?:(?<address>[\w.:[\]-]{1,255}?:\d+|\/\S+\.sock|redlet)|[\w.-]{0,64})(?:\[(?<database>\d+)\])?(?<state>\((?:TX|subscribed\smode)\))?>\s*/;
const SHELL =
  /^(?:\S*[$%#]\s+)?(?:redis|valkey)-cli(?:\.exe)?(?:\s+(?:-[hpa]\s+\S+|-c|--raw|--no-raw))*(?:\s+-n\s+(?<database>\d+))?(?:\s+|$)/;
const COMMENT = /^(#|\/\/|--(\s|$)|```|~~~)/;
const REPLY =
  /^((OK|QUEUED|PONG)$|\d+[)~#]\s|\((integer|nil|error|empty|double|true|false|[\d.]+s)\b|".*"$|Reading messages)/;
// biome-ignore lint/suspicious/noControlCharactersInRegex: a terminal's log has them.
const COLOUR_CODE = /\x1b\[[\d;]*m/g;
const OWN_COMMANDS = /^(help|clear)$/i;

const skip = (text: string, note: string): Reading => ({ kind: 'skip', text, note });
const problem = (text: string, note: string): Reading => ({ kind: 'problem', text, note });

export const commandsOf = (plan: Step[]): string[] => plan.filter(({ kind }) => kind === 'run').map(({ text }) => text);

export function planScript(script: string): Step[] {
  if (script.length > MOST_CHARACTERS) return [{ line: 1, ...problem('', TOO_LONG) }];
  const lines = script.replace(COLOUR_CODE, '').split(/\r\n|[\r\n\u2028\u2029]/);
  const damaged = lines.findIndex((line) => line.includes('\0') || line.includes('\ufffd'));
  if (damaged >= 0) return [{ line: damaged + 1, ...problem('', NOT_TEXT) }];
  const reader = new ScriptReader(lines);
  const plan: Step[] = [];
  while (reader.next < lines.length) {
    const line = reader.next + 1;
    for (const reading of reader.read()) plan.push({ line, ...reading });
  }
  return plan;
}

class ScriptReader {
  next = 0;
  readonly #lines: string[];
  #isTranscript = false;
  #database = '0';

  constructor(lines: string[]) {
    this.#lines = lines;
  }

  read(): Reading[] {
    const text = this.#lines[this.next++].replace(/^[\s\u200b]+/, '').trimEnd();
    if (text === '') return [];
    const prompt = PROMPT.exec(text);
    const start = prompt ?? (COMMENT.test(text) ? null : SHELL.exec(text));
    if (!start) return [this.#readUnprompted(text)];
    this.#isTranscript ||= !!prompt;
    const rest = text.slice(start[0].length);
    if (rest === '' || COMMENT.test(rest)) return [...this.#select(start), skip(text, rest ? 'comment' : 'prompt')];
    if (!prompt && rest.startsWith('-'))
      return [problem(text, 'These are options of redis-cli. Keep only the command')];
    return [...this.#select(start), this.#readCommand(rest)];
  }

  /** A prompt such as `127.0.0.1:6379[9]>` says which database its command ran in. */
  #select({ groups }: RegExpExecArray): Reading[] {
    const { address, state, database = address && '0' } = groups!;
    if (database === undefined || state || database === this.#database) return [];
    this.#database = database;
    return [{ kind: 'run', text: `SELECT ${database}`, note: 'added: the prompt shows this database' }];
  }

  #readUnprompted(text: string): Reading {
    if (COMMENT.test(text)) return skip(text, 'comment');
    if (/^\$\s/.test(text)) return skip(text, 'shell command');
    const words = splitWords(straighten(text).line);
    const names = textsOf(words);
    const isKnown = !!findCommand(names) || OWN_COMMANDS.test(names[0]);
    if (REPLY.test(text) && !(isKnown && words.length > 1)) return skip(text, 'reply');
    if (this.#isTranscript) {
      const end = commentStart(words);
      if (typeof end === 'number' && !isComplete(names.slice(0, end))) return skip(text, 'output');
      return problem(
        text,
        'This looks like a command, but has no prompt. Put ">" before it to run it, or "#" to skip it',
      );
    }
    if (isKnown) return this.#readCommand(text);
    return problem(
      text,
      `"${names[0]?.slice(0, 40)}" is not a command that Redlet has. Correct it, or put "#" before it`,
    );
  }

  #readCommand(first: string): Reading {
    const source = this.#withContinuation(first);
    const { line, changes, doubt } = straighten(source);
    const all = splitWords(line);
    const end = commentStart(all);
    if (typeof end === 'string') return problem(source, end);
    const words = all.slice(0, end);
    if (words.length === 0) return skip(source, 'prompt');
    const text = line.slice(0, words.at(-1)!.end);
    const fault =
      faultOf(words) ??
      (text.includes('\u00a0') ? doubt : undefined) ??
      (words.some((word) => /^[“„”‘‚’]/.test(word.source)) ? 'A curly quote is not closed' : undefined) ??
      (text.endsWith(';') ? 'Redis would take the final ";" as part of a value. Remove it, or use quotes' : undefined);
    if (fault) return problem(source, fault);
    if (/^(exit|quit)$/i.test(text)) return skip(source, 'leaves redis-cli');
    if (/^select\s+\d+$/i.test(text)) this.#database = words[1].text;
    if (end < all.length) changes.push('comment dropped');
    return { kind: 'run', text, note: changes.join(', ') };
  }

  /** A command goes on after a final backslash, and a Lua script until its quote closes. */
  #withContinuation(first: string): string {
    let text = first;
    while (/\s\\$/.test(text.slice(-2)) && this.next < this.#lines.length) {
      text = text.slice(0, -1) + this.#lines[this.next++].trim();
    }
    const last = /^(eval|script)/i.test(text) ? splitWords(text).at(-1) : undefined;
    if (last?.fault !== UNCLOSED || !/^["']/.test(last.source)) return text;
    const closes = new RegExp(`(?<!\\\\)${last.source[0]}`);
    for (let end = this.next; end < this.#lines.length && !PROMPT.test(this.#lines[end]); end++) {
      if (!closes.test(this.#lines[end])) continue;
      text = [text, ...this.#lines.slice(this.next, end + 1)].join('\n');
      this.next = end + 1;
      break;
    }
    return text;
  }
}
