import { render } from 'preact';
import { App } from './app.tsx';
import { route } from './route.ts';
import { draft, openScriptFile } from './script/draft.ts';
import { Workspace } from './workspace.ts';

// A share link fills the editor. It then leaves the address, so that a reload does not undo the visitor's edits.
route.subscribe(([view, ...text]) => {
  if (view !== 'script' || text.length === 0) return;
  draft.value = text.join('/');
  history.replaceState(null, '', '#script');
});

addEventListener('dragover', (event) => event.dataTransfer?.types.includes('Files') && event.preventDefault());
addEventListener('drop', (event) => {
  const file = event.dataTransfer?.files[0];
  if (!file) return;
  event.preventDefault();
  openScriptFile(file);
});

render(<App workspace={new Workspace('playground')} />, document.body);
