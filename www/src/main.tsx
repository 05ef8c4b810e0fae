import { render } from 'preact';
import { Console } from './console/console.tsx';
import { Session } from './console/session.ts';
import { Workspace } from './workspace.ts';

render(<Console session={new Session(new Workspace())} title="Console" />, document.body);
