/** Undoes what web pages and word processors do to a command: curly quotes, odd spaces and dashes for minus signs. */
export interface Straightened {
  line: string;
  /** What was changed, for the visitor to check. */
  changes: string[];
  /** Why the line cannot be read with confidence. */
  doubt?: string;
}

const ODD_SPACE = /[^\S \t\r\n\ufeff]/g;

const PIECES = new RegExp(
  [
    /(?<straight>"(?:\\.|[^"\\])*"|'(?:\\'|[^'])*')(?!\S)/,
    /(?<!\S)[“„”](?<double>(?:[^“„”]|[“„”](?=\S)(?<=\S.))*)[”“"](?!\S)/,
    /(?<!\S)[‘‚’](?<single>(?:[^‘‚’]|[‘‚’](?=\S)(?<=\S.))*)[’‘'](?!\S)/,
    /(?<!\S)(?<minus>[–—−])(?=(?:[\d.]+|inf)?(?!\S))/,
    /(?<unseen>[\u200b\u2060\ufeff\u00ad])/,
    /(?<space>[^\S \t\r\n])/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'g',
);

export function straighten(source: string): Straightened {
  const changes = new Set<string>();
  const change = (what: string, text: string) => {
    changes.add(what);
    return text;
  };
  let line = source.replace(PIECES, (found, ...rest) => {
    const { straight, double, single, minus, unseen } = rest.at(-1);
    if (straight) return found;
    if (double !== undefined) return change('curly quotes', `"${straightInside(double)}"`);
    if (single !== undefined) return change('curly quotes', `'${straightInside(single, "'")}'`);
    if (minus) return change('a dash read as minus', '-');
    return unseen ? change('an invisible character', '') : change('non-breaking spaces', ' ');
  });
  // Those that are left are inside quotes. Where the page turned the separators too, it turned these.
  if (changes.has('non-breaking spaces')) line = line.replaceAll('\u00a0', ' ');
  const isDoubtful = line.match(ODD_SPACE)?.includes('\u00a0');
  const doubt = 'A non-breaking space is inside quotes. Type a plain space, or \\xc2\\xa0 to keep it';
  return { line, changes: [...changes], doubt: isDoubtful ? doubt : undefined };
}

/** Curly quotes that open and close a word were straight, so those within it were too. */
function straightInside(text: string, mark = '"'): string {
  const plain = text.replace(/[“„”]/g, '"').replace(/[‘‚’]/g, "'");
  return plain.replace(/\\.|["']/gs, (found) => (found === mark ? `\\${mark}` : found));
}
