import { useSignal } from '@preact/signals';
import { useState } from 'preact/hooks';
import { Command } from '../console/entry.tsx';
import type { Session } from '../console/session.ts';
import { linkTo, showConsole } from '../route.ts';
import { count, plural } from '../text/units.ts';
import { CopyButton, FileButton } from '../ui/buttons.tsx';
import { Clipped } from '../ui/clipped.tsx';
import { Icon } from '../ui/icon.tsx';
import { draft, openScriptFile } from './draft.ts';
import { Editor } from './editor.tsx';
import { commandsOf, planScript, type Step } from './plan.ts';

const PAGE = 200;
const LABELS = { run: 'Runs', skip: 'Skipped', problem: 'Problem' };

let last = { text: '', plan: [] as Step[] };

/** The editor and the list both ask at each keystroke. */
function planOf(text: string): Step[] {
  if (text !== last.text) last = { text, plan: planScript(text) };
  return last.plan;
}

const problemsOf = (plan: Step[]) => plan.filter(({ kind }) => kind === 'problem');

export default function Script({ session }: { session: Session }) {
  const progress = useSignal<{ done: number; failed: number; isRunning: boolean } | undefined>(undefined);
  const plan = planOf(draft.value);
  const [commands, problems] = [commandsOf(plan), problemsOf(plan)];

  async function run() {
    const current = planOf(draft.value);
    if (progress.value?.isRunning || problemsOf(current).length > 0) return;
    const tally = { done: 0, failed: 0, isRunning: true };
    progress.value = { ...tally };
    showConsole();
    await session.runAll(commandsOf(current), undefined, ({ outcome }) => {
      tally.done++;
      if (outcome.value?.replies[0]?.type === 'error') tally.failed++;
      progress.value = { ...tally };
    });
    progress.value = { ...tally, isRunning: false };
  }

  return (
    <div class="panel script">
      <header class="bar">
        <h1>Script</h1>
        <FileButton label="Open" onFile={openScriptFile} />
        <CopyButton icon="link" label="Share" text={() => linkTo('script', draft.value)} />
        {progress.value?.isRunning ? (
          <button type="button" class="button primary" onClick={() => session.stop()}>
            Stop
          </button>
        ) : (
          <button
            type="button"
            class="button primary"
            title="Ctrl+Enter"
            disabled={commands.length === 0 || problems.length > 0}
            onClick={run}
          >
            <Icon name="play" /> Run
          </button>
        )}
      </header>
      <Editor planOf={planOf} onRun={run} />
      <p class="plan-summary" role="status">
        {problems.length > 0 ? (
          <b class="failed">{plural(problems.length, 'line needs', 'lines need')} a decision before anything runs</b>
        ) : (
          <span>
            <b>{plural(commands.length, 'command')} will run</b>, {plural(plan.length - commands.length, 'line')}{' '}
            skipped
          </span>
        )}
        {progress.value && (
          <span class={progress.value.failed ? 'failed' : 'soft'}>
            Ran {count(progress.value.done)}, {plural(progress.value.failed, 'error')}
          </span>
        )}
      </p>
      <Plan steps={problems.length > 0 ? [...problems, ...plan.filter(({ kind }) => kind !== 'problem')] : plan} />
    </div>
  );
}

function Plan({ steps }: { steps: Step[] }) {
  const [limit, setLimit] = useState(PAGE);
  return (
    <section class="plan" aria-label="What will run" tabIndex={0}>
      <ol>
        {steps.slice(0, limit).map(({ line, kind, text, note }, index) => (
          <li key={index} class={`is-${kind}`}>
            <span class="soft">Line {line}</span>
            <span class="tag">{LABELS[kind]}</span>
            <span>
              <code>{kind === 'run' ? <Command line={text} /> : <Clipped text={text} />}</code>
              <span class="note">{note}</span>
            </span>
          </li>
        ))}
      </ol>
      {steps.length > limit && (
        <button type="button" class="more" onClick={() => setLimit(limit + PAGE)}>
          Show more
        </button>
      )}
    </section>
  );
}
