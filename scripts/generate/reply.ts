/**
 * A declaration's reply, as RESP2 gives it: `ok`, `status`, `string`, `integer`, `record` or `any`; `T?` may be
 * null, `[T]` is an array, `(A, B)` a tuple, `A | B` a union, and `{A | B}` groups. Cases that depend on the
 * arguments come first, as in `GET => string?; NX XX => ok?; ok`.
 */
export interface ReplyCase {
  /** The case holds if any of these tokens or optional values is given. The last case has none. */
  when: string[];
  reply: string;
}

export function parseReplyCases(text: string): ReplyCase[] {
  return text.split(';').map((part) => {
    const [reply, condition] = part.split('=>').reverse();
    return { when: condition?.trim().split(/\s+/) ?? [], reply: reply.trim() };
  });
}

/** The TypeScript type of a reply. `string` is the type of its bulk strings. */
export function replyType(reply: string, string: 'string' | 'Bytes'): string {
  const types: Record<string, string> = {
    ok: "'OK'",
    status: 'string',
    string,
    integer: 'Int',
    record: `Record<string, ${string}>`,
    any: 'unknown',
    '?': ' | null',
    '[': 'Array<',
    ']': '>',
    '(': '[',
    ')': ']',
    '{': '(',
    '}': ')',
  };
  const type = reply.replace(/\w+|[^\s,|]/g, (word) => {
    if (!Object.hasOwn(types, word)) throw new Error(`Unknown "${word}" in the reply "${reply}"`);
    return types[word];
  });
  return type.replace(/Array<(\w+)>/g, '$1[]');
}
