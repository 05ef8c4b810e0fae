/** One lesson, beside a console and a view of its own database. */
import { useEffect, useRef, useState } from 'preact/hooks';
import { Console } from '../console/console.tsx';
import { Command, EntryView } from '../console/entry.tsx';
import { Session } from '../console/session.ts';
import { useFocusedKey, Value } from '../keys/value.tsx';
import { linkTo } from '../route.ts';
import { Icon } from '../ui/icon.tsx';
import { Workspace } from '../workspace.ts';
import { LESSONS } from './catalogue.ts';
import { JavaScript } from './javascript.tsx';
import Lessons from './lessons.tsx';
import { finish } from './progress.ts';
import { type Lesson, programOf, type Step } from './types.ts';

type Tab = 1 | 2;

/** The lesson starts empty, unless this is its second tab, which joins the first. */
function useSandbox({ id, stored }: Lesson, tab: Tab): Session | undefined {
  const [session, setSession] = useState<Session>();
  useEffect(() => {
    const workspace = new Workspace(stored && `playground-lesson-${id}`);
    const start = async () => {
      const root = await workspace.root;
      if (stored && tab === 1) await root.flushall();
    };
    // If it could not start, each command will say why.
    const show = () => setSession(new Session(workspace));
    start().then(show, show);
    return () => void workspace.close();
  }, []);
  return session;
}

export default function LessonPage({ id, tab }: { id: string; tab: Tab }) {
  const [attempt, setAttempt] = useState(0);
  const lesson = LESSONS.find((lesson) => lesson.id === id);
  return lesson ? (
    <Attempt key={attempt} lesson={lesson} tab={tab} onRestart={() => setAttempt(attempt + 1)} />
  ) : (
    <Lessons />
  );
}

function Attempt({ lesson, tab, onRestart }: { lesson: Lesson; tab: Tab; onRestart(): void }) {
  const session = useSandbox(lesson, tab);
  const heading = useRef<HTMLHeadingElement>(null);
  const next = LESSONS[LESSONS.indexOf(lesson) + 1];
  useEffect(() => heading.current!.focus(), []);
  return (
    <div class="lesson">
      <article class="panel">
        <header class="bar">
          <a class="back" href="#lessons">
            <Icon name="back" /> All lessons
          </a>
          {tab === 2 ? (
            <span class="tag type-hash">Second tab</span>
          ) : (
            <button type="button" class="button" onClick={onRestart}>
              Start again
            </button>
          )}
        </header>
        <div class="page">
          <h1 ref={heading} tabIndex={-1}>
            {lesson.title}
          </h1>
          <p class="lede">{lesson.summary}</p>
          <ol class="steps">
            {lesson.steps.map((step, index) => (
              <StepView key={index} {...{ lesson, step, index, session, tab }} />
            ))}
          </ol>
          <JavaScript program={programOf(lesson)} />
          {next && tab === 1 && (
            <a class="button next" href={`#lessons/${next.id}`}>
              Next: {next.title} <Icon name="chevron" />
            </a>
          )}
        </div>
      </article>
      {session && <Sandbox session={session} />}
    </div>
  );
}

function Sandbox({ session }: { session: Session }) {
  const [name] = useFocusedKey(session);
  return (
    <div class="sandbox">
      {name !== undefined && (
        <div class="panel">
          <Value key={name} session={session} name={name} />
        </div>
      )}
      <Console session={session} title="Lesson console">
        <p class="suggestions soft">Run a step, or try commands of your own. This database is the lesson's alone.</p>
      </Console>
    </div>
  );
}

interface StepProps {
  lesson: Lesson;
  step: Step;
  index: number;
  session: Session | undefined;
  tab: Tab;
}

function StepView({ lesson, step, index, session, tab }: StepProps) {
  /** Each run is its own origin, so a step shows its latest replies alone. */
  const [attempt, setAttempt] = useState<{ isDone: boolean; origin: object }>();
  const entries = session?.entries.value.filter(({ origin }) => attempt && origin === attempt.origin) ?? [];
  const isHere = (step.tab ?? 1) === tab;

  async function run() {
    if (!session || attempt?.isDone === false) return;
    const origin = {};
    setAttempt({ origin, isDone: false });
    if (step.pipelined) await Promise.all(step.run.map((line) => session.run(line, origin)));
    else await session.runAll(step.run, origin);
    setAttempt({ origin, isDone: true });
    if (step === lesson.steps.at(-1)) finish(lesson.id);
  }

  return (
    <li class={attempt?.isDone ? 'step is-done' : 'step'}>
      <span class="number">{attempt?.isDone ? <Icon name="check" /> : index + 1}</span>
      <p>{step.text.split('`').map((part, at) => (at % 2 ? <code key={at}>{part}</code> : part))}</p>
      <div class="code">
        <div class="commands" aria-live="polite">
          {entries.length > 0
            ? entries.map((entry) => <EntryView key={entry.id} entry={entry} />)
            : step.run.map((line, at) => (
                <div key={at} class="entry">
                  <Command line={line} />
                </div>
              ))}
        </div>
        {isHere ? (
          <button
            type="button"
            class={attempt ? 'button' : 'button primary'}
            aria-label={`Run step ${index + 1}`}
            disabled={!session}
            onClick={run}
          >
            <Icon name="play" /> Run
          </button>
        ) : tab === 1 && step === lesson.steps.find((other) => other.tab) ? (
          <a class="button" href={linkTo('lessons', lesson.id, '2')} target="_blank" rel="noopener">
            <Icon name="tab" /> Open the second tab
          </a>
        ) : (
          <span class="tag">In the {tab === 1 ? 'second' : 'first'} tab</span>
        )}
      </div>
    </li>
  );
}
