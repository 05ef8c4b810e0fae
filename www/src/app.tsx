/** The frame: the navigation, the view that the address names, and the consoles beside it. */
import { useEffect, useState } from 'preact/hooks';
import { Console } from './console/console.tsx';
import { Command } from './console/entry.tsx';
import { Session } from './console/session.ts';
import Keys from './keys/keys.tsx';
import { route } from './route.ts';
import { takePaste } from './script/draft.ts';
import { Icon, IconButton } from './ui/icon.tsx';
import { lazy } from './ui/lazy.tsx';
import { remembered } from './ui/remembered.ts';
import type { Workspace } from './workspace.ts';

const Lesson = lazy(() => import('./lessons/lesson.tsx'));

/** `console` is for a phone, which has no room for a view beside it. */
const VIEWS = {
  console: Keys,
  keys: Keys,
  lessons: lazy<{ session: Session }>(() => import('./lessons/lessons.tsx')),
  script: lazy(() => import('./script/script.tsx')),
  status: lazy(() => import('./status/status.tsx')),
  data: lazy(() => import('./data/data.tsx')),
};

type ViewName = keyof typeof VIEWS;

const SUGGESTIONS = ['SET greeting "Hello, world" EX 60', 'INCR visits', 'HSET user:1 name Ada city London', 'HELP'];

const theme = remembered('theme', '');
theme.subscribe((value) => {
  document.documentElement.dataset.theme = value;
});

function switchTheme(): void {
  const isDark = theme.value ? theme.value === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
  theme.value = isDark ? 'light' : 'dark';
}

export function App({ workspace }: { workspace: Workspace }) {
  const [session] = useState(() => new Session(workspace));
  const [first, lesson, tab] = route.value;
  const name = Object.hasOwn(VIEWS, first) ? (first as ViewName) : 'console';
  const View = VIEWS[name];
  const storageError = workspace.storageError.value;
  return (
    <div class={`app at-${name}`}>
      <header class="masthead">
        <a class="brand" href="#console">
          <img src="logo.svg" alt="" width="26" height="26" />
          <b>Redlet</b> <span class="soft">playground</span>
        </a>
        <Navigation current={name} />
        <IconButton icon="theme" label="Switch between light and dark" onClick={switchTheme} />
      </header>
      {storageError && (
        <p class="problem" role="alert">
          What you do here will not be saved. {storageError.message}.
        </p>
      )}
      <main>
        {name === 'lessons' && lesson ? (
          <Lesson key={`${lesson}/${tab}`} id={lesson} tab={tab === '2' ? 2 : 1} />
        ) : (
          <View session={session} />
        )}
        <Consoles session={session} hidden={name === 'lessons' && !!lesson} />
      </main>
    </div>
  );
}

function Navigation({ current }: { current: ViewName }) {
  return (
    <nav aria-label="Views">
      {(Object.keys(VIEWS) as ViewName[]).map((name) => (
        <a key={name} class={`to-${name}`} href={`#${name}`} aria-current={name === current ? 'page' : undefined}>
          <Icon name={name} /> {name[0].toUpperCase() + name.slice(1)}
        </a>
      ))}
    </nav>
  );
}

function Consoles({ session, hidden }: { session: Session; hidden: boolean }) {
  const [second, setSecond] = useState<Session>();
  useEffect(() => () => second?.disconnect(), [second]);
  useEffect(() => {
    // On a phone, the focus would bring up a keyboard over half the page.
    if (matchMedia('(pointer: fine)').matches)
      document.querySelector<HTMLElement>('.consoles > :last-child input')?.focus();
  }, [second]);
  const openSecond = () => setSecond(new Session(session.workspace));
  return (
    <div class={second ? 'consoles two' : 'consoles'} hidden={hidden}>
      <Console
        session={session}
        title="Console"
        onPaste={takePaste}
        actions={!second && <IconButton icon="split" label="Open a second console" onClick={openSecond} />}
      >
        <div class="suggestions">
          <p>A Redis-compatible database is running in this page. Type a command, paste a tutorial, or try:</p>
          {SUGGESTIONS.map((line) => (
            <button key={line} type="button" onClick={() => session.run(line)}>
              <Command line={line} />
            </button>
          ))}
        </div>
      </Console>
      {second && (
        <Console
          session={second}
          title="Second console"
          onPaste={takePaste}
          actions={<IconButton icon="close" label="Close the second console" onClick={() => setSecond(undefined)} />}
        >
          <p class="suggestions soft">Another connection to the same data. SUBSCRIBE here, and PUBLISH in the first.</p>
        </Console>
      )}
    </div>
  );
}
