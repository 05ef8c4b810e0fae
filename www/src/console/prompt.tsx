/** The input line, with its history, completions and syntax hint. */
import { useEffect, useRef, useState } from 'preact/hooks';
import { Icon } from '../ui/icon.tsx';
import { remembered } from '../ui/remembered.ts';
import { type Completions, complete, hintFor } from './completion.ts';
import type { Session } from './session.ts';

const MOST_HISTORY = 200;
const NONE: Completions = { before: '', words: [] };
/** As redis-cli does, keep passwords out of the history. */
const SECRET = /^\s*auth\s|^\s*hello\s.*\sauth\s|\srequirepass\s/i;
const history = remembered<string[]>('history', []);

function addToHistory(line: string): void {
  if (SECRET.test(line) || history.value[0] === line) return;
  history.value = [line, ...history.value].slice(0, MOST_HISTORY);
}

interface Props {
  session: Session;
  label: string;
  /** Sees pasted text first, and gives the text to insert, if any. */
  onPaste?(text: string, isAlone: boolean): string;
}

export function Prompt({ session, label, onPaste }: Props) {
  const input = useRef<HTMLInputElement>(null);
  const [line, setLine] = useState('');
  /** What completions are for. It stays put while Tab goes round them. */
  const [typed, setTyped] = useState('');
  const [completions, setCompletions] = useState(NONE);
  const recalled = useRef({ index: -1, draft: '' });
  const hint = hintFor(line);

  useEffect(() => {
    let isCurrent = true;
    complete(typed, session).then((found) => isCurrent && setCompletions(found));
    return () => {
      isCurrent = false;
    };
  }, [typed, session]);

  function edit(text: string, suggests = true) {
    setLine(text);
    setTyped(suggests ? text : '');
  }

  function submit(event: Event) {
    event.preventDefault();
    const { value } = input.current!;
    if (value.trim() === '') return;
    addToHistory(value);
    session.run(value);
    recalled.current.index = -1;
    input.current!.value = '';
    edit('');
  }

  function recall(step: number) {
    const { current } = recalled;
    if (current.index === -1) current.draft = line;
    current.index = Math.max(-1, Math.min(history.value.length - 1, current.index + step));
    edit(history.value[current.index] ?? current.draft, false);
  }

  function nextCompletion() {
    const { before, words } = completions;
    if (words.length === 1) edit(`${before}${words[0]} `);
    else setLine(before + words[(words.indexOf(line.slice(before.length)) + 1) % words.length]);
  }

  function actionOf({ key, ctrlKey, shiftKey }: KeyboardEvent): (() => void) | undefined {
    const { selectionStart, selectionEnd } = input.current!;
    const canComplete = completions.words.length > 0;
    if (key === 'ArrowUp' || key === 'ArrowDown') return () => recall(key === 'ArrowUp' ? 1 : -1);
    if (key === 'Tab' && !shiftKey && canComplete) return nextCompletion;
    if (key === 'Escape') return canComplete ? () => setTyped('') : () => session.stop();
    if (ctrlKey && key === 'c' && selectionStart === selectionEnd) return () => session.stop();
    return ctrlKey && key === 'l' ? () => session.clear() : undefined;
  }

  function onKeyDown(event: KeyboardEvent) {
    const action = event.isComposing ? undefined : actionOf(event);
    if (!action) return;
    event.preventDefault();
    action();
  }

  function paste(event: ClipboardEvent) {
    const pasted = event.clipboardData?.getData('text') ?? '';
    const text = onPaste?.(pasted, line.trim() === '') ?? pasted;
    if (text === pasted) return;
    event.preventDefault();
    edit(line + text, false);
  }

  function pick(word: string) {
    edit(`${completions.before}${word} `);
    input.current!.focus();
  }

  return (
    <form class="prompt" onSubmit={submit}>
      {hint && (
        <div class="hint">
          <code>
            <b>{hint.title}</b> {hint.rest}
          </code>
          <p>{hint.help}</p>
        </div>
      )}
      <div class="completions" aria-live="polite">
        {completions.words.map((word) => (
          <button
            key={word}
            type="button"
            tabIndex={-1}
            aria-current={line === completions.before + word}
            onClick={() => pick(word)}
          >
            {word}
          </button>
        ))}
      </div>
      <div class="input-line">
        <span class="prompt-text">{session.prompt}</span>
        <input
          ref={input}
          value={line}
          aria-label={label}
          placeholder="Type a command, or HELP"
          autocomplete="off"
          autocapitalize="off"
          autoCorrect="off"
          spellcheck={false}
          enterkeyhint="send"
          onInput={(event) => edit(event.currentTarget.value)}
          onKeyDown={onKeyDown}
          onPaste={paste}
        />
        <button type="submit" class="icon-button" aria-label="Run" title="Run">
          <Icon name="enter" />
        </button>
      </div>
    </form>
  );
}
