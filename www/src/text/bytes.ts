/** Bytes as people read them: text in any script stays text, and every other byte is one of redis-cli's escapes. */
const encoder = new TextEncoder();
const decoder = new TextDecoder('utf-8', { ignoreBOM: true });

export const encode = (text: string): Uint8Array => encoder.encode(text);
export const decode = (bytes: Uint8Array): string => decoder.decode(bytes);
export const hex = (byte: number): string => byte.toString(16).padStart(2, '0');

const REPLACEMENT = '\ufffd';
const LETTERS: Record<string, string> = { '\\': '\\', '\n': 'n', '\r': 'r', '\t': 't', '\x07': 'a', '\b': 'b' };
const CHARACTERS = new Map(Object.entries(LETTERS).map(([character, letter]) => [letter, character]));

/** What would not show, or would pass for something else. The joiner stays, because emoji are built with it. */
const UNSEEN = /\\|(?![ \u200d])[\p{C}\p{Z}]/gu;

const escapeByte = (byte: number) => `\\x${hex(byte)}`;

function escapeText(text: string): string {
  return text.replace(UNSEEN, (found) =>
    found in LETTERS ? `\\${LETTERS[found]}` : Array.from(encode(found), escapeByte).join(''),
  );
}

/** Different bytes always give different text, and `unescapeBytes` undoes it. */
export function escapeBytes(bytes: Uint8Array): string {
  const whole = decode(bytes);
  if (!whole.includes(REPLACEMENT)) return escapeText(whole);
  let text = '';
  for (let at = 0; at < bytes.length; ) {
    const width = Math.max(1, Math.clz32(~bytes[at] << 24));
    const character = decode(bytes.subarray(at, at + width));
    const isValid = !character.includes(REPLACEMENT);
    text += isValid ? escapeText(character) : escapeByte(bytes[at]);
    at += isValid ? width : 1;
  }
  return text;
}

export function unescapeBytes(text: string): Uint8Array {
  const bytes = new Uint8Array(text.length * 3);
  let length = 0;
  for (const [plain, digits, letter] of text.matchAll(/\\x([\da-fA-F]{2})|\\(.)|[^\\]+|\\/gsu)) {
    if (digits) bytes[length++] = Number.parseInt(digits, 16);
    else length += encoder.encodeInto(CHARACTERS.get(letter) ?? letter ?? plain, bytes.subarray(length)).written;
  }
  return bytes.slice(0, length);
}

export const quote = (bytes: Uint8Array): string => `"${escapeBytes(bytes).replaceAll('"', '\\"')}"`;

/** As one would type it: in quotes only if it needs them. */
export function asWord(bytes: Uint8Array): string {
  const quoted = quote(bytes);
  return /^"[^\s'\\]+"$/.test(quoted) ? quoted.slice(1, -1) : quoted;
}

/** Whether the bytes are text that a person could read and edit as it is. */
export const isText = (bytes: Uint8Array): boolean => !/(?![\n\r\t])[\p{Cc}\ufffd]/u.test(decode(bytes));
