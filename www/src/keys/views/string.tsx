/** A string, as text, formatted JSON, hex or a grid of bits. */
import { useState } from 'preact/hooks';
import { decode, hex, isText } from '../../text/bytes.ts';
import { Modes } from '../../ui/buttons.tsx';
import { Clipped } from '../../ui/clipped.tsx';
import { Cell, usePage, type ViewProps } from './view.tsx';

type Mode = 'JSON' | 'Text' | 'Hex' | 'Bits';

const TEXT_PAGE = 256 * 1024;
const DEEPEST_INDENT = 20;

/** Indents the text itself: parsing and printing it would round long numbers and reorder fields. */
function formatJson(text: string): string | undefined {
  try {
    if (typeof JSON.parse(text) !== 'object') return undefined;
  } catch {
    return undefined;
  }
  let depth = 0;
  const newline = () => `\n${'  '.repeat(Math.min(depth, DEEPEST_INDENT))}`;
  return text.replace(/"(?:\\.|[^"\\])*"|\{\s*\}|\[\s*\]|[{}[\],:\s]/g, (token) => {
    if (token.length > 1) return token;
    if ('{['.includes(token)) depth++;
    if ('}]'.includes(token)) depth--;
    if ('{[,'.includes(token)) return token + newline();
    return '}]'.includes(token) ? newline() + token : token === ':' ? ': ' : '';
  });
}

export function StringView(props: ViewProps) {
  const [chosen, setChosen] = useState<Mode>();
  const [bytes, more] = useBytes(props, TEXT_PAGE);
  if (!bytes) return null;
  const json = isText(bytes) ? formatJson(decode(bytes)) : undefined;
  const isSketch = decode(bytes.subarray(0, 4)) === 'HYLL';
  const modes: Mode[] = json ? ['JSON', 'Text', 'Hex', 'Bits'] : ['Text', 'Hex', 'Bits'];
  const suited = isText(bytes) ? modes[0] : isSketch || bytes.length > 512 ? 'Hex' : 'Bits';
  const mode = chosen && modes.includes(chosen) ? chosen : suited;
  return (
    <>
      <Modes modes={modes} mode={mode} onChange={setChosen} />
      {isSketch && <p class="soft">This string is a HyperLogLog. PFCOUNT gives its estimate.</p>}
      {mode === 'JSON' && (
        <pre class="code">
          <Clipped text={json!} />
        </pre>
      )}
      {mode === 'Text' &&
        (bytes.length <= 40 ? (
          <div class="code editable">
            <Cell bytes={bytes} label="Value of the string" onSave={(next) => props.edit('SET', next, 'KEEPTTL')} />
          </div>
        ) : (
          <pre class="code">
            <Clipped text={isText(bytes) ? decode(bytes) : bytes} />
            {more}
          </pre>
        ))}
      {mode === 'Hex' && <Hex {...props} />}
      {mode === 'Bits' && <Bits {...props} />}
    </>
  );
}

function useBytes(props: ViewProps, page: number) {
  return usePage(props, (reader, limit) => reader.bytes<Uint8Array>('getrange', props.name, 0, limit - 1), page);
}

function rowsOf(bytes: Uint8Array | undefined, width: number): [offset: number, bytes: number[]][] {
  const length = Math.ceil((bytes?.length ?? 0) / width);
  return Array.from({ length }, (_, row) => [row * width, [...bytes!.subarray(row * width, (row + 1) * width)]]);
}

function Hex(props: ViewProps) {
  const [bytes, more] = useBytes(props, 512);
  const printable = (byte: number) => (byte >= 32 && byte < 127 ? String.fromCharCode(byte) : '·');
  return (
    <pre class="code hex">
      {rowsOf(bytes, 8).map(([offset, row]) => (
        <div key={offset}>
          <span class="soft">{offset.toString(16).padStart(4, '0')}</span>
          {`  ${row.map(hex).join(' ').padEnd(25)}`}
          <span class="soft">{row.map(printable).join('')}</span>
        </div>
      ))}
      {more}
    </pre>
  );
}

function Bits(props: ViewProps) {
  const [bytes, more] = useBytes(props, 128);
  const bitsOf = (row: number[]) => row.flatMap((byte) => [...byte.toString(2).padStart(8, '0')]);
  return (
    <div class="bits">
      {rowsOf(bytes, 2).map(([offset, row]) => (
        <div key={offset} role="img" aria-label={`From bit ${offset * 8}: ${bitsOf(row).join(' ')}`}>
          <span>{offset * 8}</span>
          {bitsOf(row).map((bit, index) => (
            <i key={index} class={bit === '1' ? 'on' : undefined} title={`Bit ${offset * 8 + index}`} />
          ))}
        </div>
      ))}
      {more}
    </div>
  );
}
