import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import type { Session } from '../console/session.ts';
import { count, messageOf } from '../text/units.ts';
import { FileButton } from '../ui/buttons.tsx';
import { Confirm, type Question } from '../ui/confirm.tsx';
import { Icon, type IconName } from '../ui/icon.tsx';
import { download, fill, MANY, reset, salvage, type Task, upload } from './tasks.ts';

interface Progress {
  state: 'busy' | 'done' | 'failed';
  text: string;
  share?: number;
}

export default function Data({ session }: { session: Session }) {
  const [progress, setProgress] = useState<Progress>();
  const [question, setQuestion] = useState<Question>();
  const isBusy = progress?.state === 'busy';

  async function start(task: Task) {
    try {
      const text = await task(session, (text, share) => setProgress({ state: 'busy', text, share }));
      setProgress({ state: 'done', text });
    } catch (error) {
      setProgress({ state: 'failed', text: messageOf(error) });
    }
  }

  const askToUpload = (file: File) =>
    setQuestion({
      title: 'Replace all your data?',
      text: `The keys of ${file.name} will take the place of those in all 16 databases. If it cannot be read, nothing changes.`,
      action: 'Replace',
      onConfirm: () => start(upload(file)),
    });

  const askToReset = () =>
    setQuestion({
      title: 'Delete all your data?',
      text: 'Every key in all 16 databases will go, and every setting, in all your tabs. This cannot be undone.',
      action: 'Delete everything',
      onConfirm: () => start(reset),
    });

  const button = (icon: IconName, label: string, onClick: () => void) => (
    <button type="button" class={icon === 'trash' ? 'button danger' : 'button'} disabled={isBusy} onClick={onClick}>
      <Icon name={icon} /> {label}
    </button>
  );

  return (
    <div class="panel">
      <header class="bar">
        <h1>Data</h1>
      </header>
      <div class="page">
        <p class="lede">Your data stays in this browser. It is there after a reload, and nothing is sent anywhere.</p>
        {session.workspace.storageError.value?.salvage && (
          <Offer title="Salvage" action={button('download', 'Salvage', () => start(salvage))}>
            The stored data is damaged. Download what can still be read, and then reset.
          </Offer>
        )}
        <Offer title="Download a backup" action={button('download', 'Download', () => start(download))}>
          A dump.rdb of all 16 databases, in the format that Redis loads.
        </Offer>
        <Offer title="Upload a dump.rdb" action={<FileButton label="Upload" disabled={isBusy} onFile={askToUpload} />}>
          From Redis, Valkey or this page. It replaces what is here.
        </Offer>
        <Offer title="Try it at scale" action={button('plus', 'Add keys', () => start(fill))}>
          Adds {count(MANY)} keys under <code>sample:</code>, beside your own.
        </Offer>
        <Offer title="Start again" action={button('trash', 'Reset', askToReset)}>
          Deletes every key and setting.
        </Offer>
        <p class={`outcome ${progress?.state === 'failed' ? 'problem' : ''}`} role="status">
          {progress?.state === 'done' && <Icon name="check" />}
          {progress?.text}
          {isBusy && <progress key={progress.text} aria-label={progress.text} value={progress.share} />}
        </p>
      </div>
      {question && <Confirm question={question} onClose={() => setQuestion(undefined)} />}
    </div>
  );
}

function Offer({ title, action, children }: { title: string; action: ComponentChildren; children: ComponentChildren }) {
  return (
    <div class="offer">
      <div>
        <h2>{title}</h2>
        <p class="soft">{children}</p>
      </div>
      {action}
    </div>
  );
}
