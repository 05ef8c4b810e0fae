/** Moving the whole database in and out. Each task reports its progress, and ends with a sentence for the visitor. */
import type { Session } from '../console/session.ts';
import { nextTask } from '../reader.ts';
import { count, size } from '../text/units.ts';

/** With no `share`, how far it has come is unknown. */
export type Report = (text: string, share?: number) => void;
export type Task = (session: Session, report: Report) => Promise<string>;

export const MANY = 100_000;
const BATCH = 5000;

function save(bytes: Uint8Array, name: string): string {
  const href = URL.createObjectURL(new Blob([bytes as Uint8Array<ArrayBuffer>]));
  Object.assign(document.createElement('a'), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  return `Downloaded ${name}, ${size(bytes.length)}.`;
}

export const download: Task = async ({ workspace }, report) => {
  report('Writing the snapshot');
  const { client } = await workspace.reader();
  return save(await client.snapshot(), 'dump.rdb');
};

export const salvage: Task = async ({ workspace }) => save(workspace.storageError.value!.salvage!(), 'salvaged.rdb');

export const upload =
  (file: File): Task =>
  async ({ workspace }, report) => {
    const bytes = new Uint8Array(file.size);
    const stream = file.stream().getReader();
    for (let at = 0, piece = await stream.read(); !piece.done; piece = await stream.read()) {
      bytes.set(piece.value, at);
      at += piece.value.length;
      report(`Reading ${file.name}`, at / file.size);
    }
    report(`Loading ${size(file.size)}`);
    await nextTask();
    const { client } = await workspace.reader();
    await client.restoreSnapshot(bytes);
    workspace.changed(true);
    return `Loaded ${file.name}, ${size(file.size)}.`;
  };

export const fill: Task = async ({ workspace, database }, report) => {
  const reader = await workspace.reader(database.value);
  for (let done = 0; done < MANY; done += BATCH) {
    report('Adding keys', done / MANY);
    const numbers = Array.from({ length: BATCH }, (_, index) => String(done + index).padStart(5, '0'));
    // If any key of a batch exists, the batch is left out, so that nothing is overwritten.
    await reader.call('msetnx', ...numbers.flatMap((number) => [`sample:${number.slice(0, 2)}:${number}`, number]));
    workspace.changed(true);
  }
  return `The database now has ${count(await reader.call('dbsize'))} keys.`;
};

export const reset: Task = async ({ workspace }, report) => {
  report('Deleting');
  const { deleteDatabase } = await import('redlet');
  const isUnsupported = workspace.storageError.value?.code === 'UNSUPPORTED';
  if (!isUnsupported) await deleteDatabase(workspace.name!);
  workspace.savedAt.value = 0;
  if (workspace.storageError.value) location.reload();
  workspace.changed(false);
  return 'The database is empty.';
};
