import type { ComponentChildren } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Session } from '../console/session.ts';
import { isSigned, type Reader } from '../reader.ts';
import { count, elapsed, messageOf, plural, size, span } from '../text/units.ts';
import type { Workspace } from '../workspace.ts';

type SlowCommand = [id: number, time: number, microseconds: number, args: string[]];

interface Sample {
  time: number;
  info: Record<string, string>;
  /** The same, when the view opened. */
  first: Record<string, string>;
  slow: SlowCommand[];
  isOwner: boolean;
  /** Commands a second, the latest last. */
  rates: number[];
}

const SECONDS_SHOWN = 60;
const MOST_SLOW = 10;
const COMMANDS_A_SAMPLE = 2;

async function takeSample(reader: Reader, previous: Sample | undefined): Promise<Sample> {
  const [text, log] = await Promise.all([
    reader.call<string>('info'),
    reader.call<SlowCommand[]>('slowlog', 'get', 128),
  ]);
  const info = Object.fromEntries(Array.from(text.matchAll(/^(\w+):(.*)$/gm), ([, name, value]) => [name, value]));
  const slow = log.filter(([, , , [name]]) => !isSigned(name)).slice(0, MOST_SLOW);
  const sample: Sample = {
    time: Date.now(),
    info,
    first: previous?.first ?? info,
    slow,
    isOwner: reader.client.isOwner,
    rates: [],
  };
  if (!previous) return sample;
  const [before, now] = [previous.info, info].map((fields) => Number(fields.total_commands_processed));
  const commands = now - before - COMMANDS_A_SAMPLE;
  const rate = Math.max(0, Math.round((1000 * commands) / (sample.time - previous.time)));
  return { ...sample, rates: [...previous.rates, rate].slice(-SECONDS_SHOWN) };
}

function useSamples(workspace: Workspace): { sample?: Sample; error?: string } {
  const [state, setState] = useState({});
  useEffect(() => {
    let [isShown, sample]: [boolean, Sample?] = [true];
    (async () => {
      for (; isShown; await new Promise((resolve) => setTimeout(resolve, 1000))) {
        try {
          sample = await takeSample(await workspace.reader(), sample);
          setState({ sample });
        } catch (error) {
          setState({ error: messageOf(error) });
        }
      }
    })();
    return () => {
      isShown = false;
    };
  }, [workspace]);
  return state;
}

export default function Status({ session: { workspace } }: { session: Session }) {
  const { sample, error } = useSamples(workspace);
  return (
    <div class="panel">
      <header class="bar">
        <h1>Status</h1>
      </header>
      {error && <p class="problem">{error}</p>}
      {sample && (
        <section class="page cards figures" aria-label="Figures" tabIndex={0}>
          <Usage {...sample} />
          <Storage {...sample} workspace={workspace} />
          <SlowLog {...sample} />
        </section>
      )}
    </div>
  );
}

function Card({ title, figure, children }: { title: string; figure: string; children: ComponentChildren }) {
  return (
    <section class="card" aria-label={title}>
      <h2>{title}</h2>
      <p class="figure">{figure}</p>
      {children}
    </section>
  );
}

const Meter = ({ share }: { share: number }) => (
  <span class="track">
    <i style={{ width: `${100 * Math.min(1, share || 0)}%` }} />
  </span>
);

function Usage({ info, first, rates }: Sample) {
  const used = Number(info.used_memory);
  // The Keys view reads keys too, and would drown the visitor's own reads. It is closed while this one is open.
  const [hits, misses] = ['keyspace_hits', 'keyspace_misses'].map((name) =>
    Math.max(0, Number(info[name]) - Number(first[name])),
  );
  const limit = Number(info.maxmemory) || Number(info.memory_ceiling);
  const highest = Math.max(5, ...rates);
  const heights = [...Array(SECONDS_SHOWN - rates.length).fill(0), ...rates].map((rate) => 30 - (28 * rate) / highest);
  return (
    <>
      <Card title="Memory" figure={size(used)}>
        <Meter share={used / limit} />
        <p class="soft">
          of {size(limit)}, with the policy {info.maxmemory_policy}. {plural(Number(info.evicted_keys), 'key')} evicted.
        </p>
      </Card>
      <Card title="Hits" figure={hits + misses ? `${Math.round((100 * hits) / (hits + misses))}%` : 'No reads'}>
        <Meter share={hits / (hits + misses)} />
        <p class="soft">
          {plural(hits, 'hit')} and {plural(misses, 'miss', 'misses')} since you opened this view.
        </p>
      </Card>
      <Card title="Commands a second" figure={count(rates.at(-1) ?? 0)}>
        <svg class="spark" viewBox={`0 0 ${SECONDS_SHOWN - 1} 32`} preserveAspectRatio="none" aria-hidden="true">
          <polyline points={heights.map((y, x) => `${x},${y}`).join(' ')} />
        </svg>
        <p class="soft">The last minute. {count(Number(info.total_commands_processed))} in all.</p>
      </Card>
      <Card title="Connections" figure={count(Number(info.connected_clients))}>
        <p class="soft">
          The consoles and views of every tab. {info.blocked_clients} waiting, {info.pubsub_clients} subscribed.
        </p>
      </Card>
    </>
  );
}

function Storage({ info, time, isOwner, workspace }: Sample & { workspace: Workspace }) {
  const savedAt = workspace.savedAt.value;
  const isStored = info.aof_enabled === '1';
  return (
    <>
      <Card title="The engine runs in" figure={isOwner ? 'This tab' : 'Another tab'}>
        <p class="soft">One tab runs the commands of all. If it closes, another takes over.</p>
      </Card>
      <Card title="Last saved" figure={isStored && savedAt ? `${span(time - savedAt)} ago` : 'Never'}>
        <p class="soft">
          {isStored
            ? `Each write is in IndexedDB before its reply. The data takes ${size(Number(info.aof_current_size))} there.`
            : 'This database is in memory alone.'}
        </p>
      </Card>
    </>
  );
}

function SlowLog({ slow }: Sample) {
  return (
    <section class="card wide" aria-label="Slow log">
      <h2>Slow log</h2>
      {slow.length === 0 ? (
        <p class="soft">
          No command has been slow. To lower the bar: <code>CONFIG SET slowlog-log-slower-than 100</code>
        </p>
      ) : (
        <table>
          <thead>
            <tr>
              <th>Command</th>
              <th>Took</th>
              <th>At</th>
            </tr>
          </thead>
          <tbody>
            {slow.map(([id, time, microseconds, args]) => (
              <tr key={id}>
                <td>{args.join(' ').slice(0, 120)}</td>
                <td class="narrow">{elapsed(microseconds / 1000)}</td>
                <td class="narrow">{new Date(1000 * time).toLocaleTimeString()}</td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
    </section>
  );
}
