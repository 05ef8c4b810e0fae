import { useMemo, useState } from 'preact/hooks';
import { quote } from '../text/bytes.ts';
import { type Line, linesOf, type Reply } from '../text/reply.ts';
import { elapsed } from '../text/units.ts';
import { Clipped } from '../ui/clipped.tsx';
import type { Entry } from './session.ts';

const PAGE = 100;

/** A command line, with its name picked out. */
export function Command({ line }: { line: string }) {
  const [name] = /^\s*\S*/.exec(line)!;
  return (
    <span class="command">
      <b>
        <Clipped text={name} />
      </b>
      <Clipped text={line.slice(name.length)} first={240} />
    </span>
  );
}

export function EntryView({ entry }: { entry: Entry }) {
  const outcome = entry.outcome.value;
  return (
    <div class={entry.line === undefined ? 'entry pushed' : 'entry'}>
      {entry.line !== undefined && (
        <div class="asked">
          <span>
            <span class="prompt-text">{entry.prompt} </span>
            <Command line={entry.line} />
          </span>
          {outcome?.milliseconds !== undefined && <span class="timing">{elapsed(outcome.milliseconds)}</span>}
        </div>
      )}
      {outcome ? (
        <Replies replies={outcome.replies} />
      ) : (
        <div class="waiting">
          <span class="pulse" /> Waiting
          <button type="button" class="more" onClick={() => entry.abort.abort()}>
            Cancel
          </button>
        </div>
      )}
    </div>
  );
}

function firstLines(replies: Reply[], limit: number): Line[] {
  const lines: Line[] = [];
  for (const reply of replies) {
    for (const line of linesOf(reply)) if (lines.push(line) === limit) return lines;
  }
  return lines;
}

function Replies({ replies }: { replies: Reply[] }) {
  const [limit, setLimit] = useState(PAGE);
  const lines = useMemo(() => firstLines(replies, limit + 1), [replies, limit]);
  return (
    <div class="reply">
      {lines.slice(0, limit).map(({ lead, text, type }, index) => (
        <div key={index} class={`line ${type}`}>
          <span class="lead">{lead}</span>
          <Clipped text={text} format={quote} />
        </div>
      ))}
      {lines.length > limit && (
        <button type="button" class="more" onClick={() => setLimit(limit + PAGE)}>
          Show the next {PAGE} lines
        </button>
      )}
    </div>
  );
}
