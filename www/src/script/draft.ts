/** The editor's text, and the ways in which text reaches it. None of them runs anything. */
import { go } from '../route.ts';
import { remembered } from '../ui/remembered.ts';
import { MOST_CHARACTERS, planScript } from './plan.ts';

const EXAMPLE = `# Paste from any tutorial: prompts, replies and comments are skipped.
127.0.0.1:6379> SET greeting "Hello, world" EX 300
OK
127.0.0.1:6379> RPUSH planets Mercury Venus Earth  # a list
(integer) 3
127.0.0.1:6379> LRANGE planets 0 -1
1) "Mercury"
2) "Venus"
3) "Earth"
`;

export const draft = remembered('script', EXAMPLE, 'sessionStorage');

export function openScript(text: string): void {
  draft.value = text;
  go('script');
}

/** A character takes at most four bytes, so a file that is cut here is still too long, and is refused. */
export async function openScriptFile(file: File): Promise<void> {
  openScript((await file.slice(0, 4 * MOST_CHARACTERS + 4).text()).slice(0, MOST_CHARACTERS + 1));
}

/** One command is tidied for the prompt. More than one, or one in doubt, goes to the editor. */
export function takePaste(text: string, isAlone: boolean): string {
  const isOneLine = !/[\r\n]/.test(text.trim());
  if (isOneLine && (!isAlone || !/\s/.test(text.trim()))) return text;
  const plan = planScript(text);
  if (isOneLine && plan.length === 1 && plan[0].kind === 'run') return plan[0].text;
  openScript(text);
  return '';
}
