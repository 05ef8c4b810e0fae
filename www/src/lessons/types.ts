export interface Step {
  /** Text between backticks is shown as code. */
  text: string;
  run: string[];
  /** It runs in the lesson's second tab. */
  tab?: 2;
  /** Its commands are sent without waiting for replies. */
  pipelined?: true;
}

export interface Lesson {
  id: string;
  title: string;
  summary: string;
  /** It needs IndexedDB: to be shared with a second tab, or to be saved. */
  stored?: true;
  steps: Step[];
  /** What the program imports besides `open`. */
  imports?: string;
  /** What follows `const db = await open(…)`. */
  javascript: string;
}

export interface Group {
  title: string;
  lessons: Lesson[];
}

export function programOf({ stored, imports, javascript }: Lesson): string {
  const head = ["import { open } from 'redlet';", ...(imports ? [imports] : [])].join('\n');
  return `${head}\n\nconst db = await open(${stored ? "{ name: 'app' }" : ''});\n\n${javascript}\n`;
}
