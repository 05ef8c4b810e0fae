/** How a suite shows its figures, and says whether a target is met. */
export interface Target {
  what: string;
  goal: string;
  measured: string;
  met: boolean;
}

type Row = Record<string, string | number | undefined>;

/** Three significant digits, or all of them before the point. */
export function figure(value: number): string {
  return value.toLocaleString('en', value >= 100 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 });
}

/** Prints Markdown, which docs/performance.md takes as it is. */
export function printTable(title: string, rows: Row[]): void {
  if (rows.length === 0) return;
  const columns = [...new Set(rows.flatMap(Object.keys))];
  const cell = (value: Row[string]) => (typeof value === 'number' ? figure(value) : (value ?? '–'));
  const lines = [columns, ...rows.map((row) => columns.map((column) => cell(row[column])))];
  const widths = columns.map((_, index) => Math.max(3, ...lines.map((line) => line[index].length)));
  lines.splice(
    1,
    0,
    widths.map((width) => '-'.repeat(width)),
  );
  const isNumber = columns.map((column) => rows.some((row) => typeof row[column] === 'number'));
  const pad = (text: string, index: number) =>
    isNumber[index] ? text.padStart(widths[index]) : text.padEnd(widths[index]);
  console.log(`\n## ${title}\n\n${lines.map((line) => `| ${line.map(pad).join(' | ')} |`).join('\n')}`);
}

export function target(result: Target): void {
  if (process.send) process.send(result);
  else console.log(result);
}

/** A target on how many times faster than a peer Redlet is. */
export function speedTarget(what: string, least: number, ratio: number, note = ''): void {
  target({
    what,
    goal: `${least}x or more`,
    measured: `${figure(ratio)}x${note && ` (${note})`}`,
    met: ratio >= least,
  });
}

/** A target on a figure that must stay low. */
export function limitTarget(what: string, most: number, value: number, unit: string): void {
  target({ what, goal: `${most}${unit} or less`, measured: `${figure(value)}${unit}`, met: value <= most });
}

/** Whether the words on the command line choose a case with one of these names. No words choose all. */
export function isChosen(...names: string[]): boolean {
  const words = process.argv.slice(2).map((word) => word.toLowerCase());
  return words.length === 0 || names.some((name) => words.includes(name.toLowerCase()));
}
