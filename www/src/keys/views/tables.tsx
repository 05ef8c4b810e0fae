/** Hashes, lists and sets, as tables to edit. */
import type { ComponentChildren } from 'preact';
import { pairs, type Reader } from '../../reader.ts';
import { escapeBytes, unescapeBytes } from '../../text/bytes.ts';
import { Clipped } from '../../ui/clipped.tsx';
import { Icon, IconButton } from '../../ui/icon.tsx';
import { Cell, usePage, type ViewProps } from './view.tsx';

interface TableRow {
  id: string;
  heading?: ComponentChildren;
  value: Uint8Array;
  save(value: Uint8Array): void;
  remove(): void;
}

interface TableProps {
  columns: string[];
  /** The names of the inputs for a new row. */
  inputs: string[];
  rows: TableRow[] | undefined;
  more: ComponentChildren;
  add(...values: Uint8Array[]): Promise<boolean>;
}

function Table({ columns, inputs, rows, more, add }: TableProps) {
  async function submit(event: Event) {
    event.preventDefault();
    const form = event.currentTarget as HTMLFormElement;
    if (await add(...Array.from(form.querySelectorAll('input'), ({ value }) => unescapeBytes(value)))) form.reset();
  }
  return (
    <>
      <table>
        <thead>
          <tr>
            {columns.map((column) => (
              <th key={column}>{column}</th>
            ))}
            <td />
          </tr>
        </thead>
        <tbody>
          {rows?.map(({ id, heading, value, save, remove }) => (
            <tr key={id}>
              {heading !== undefined && <th scope="row">{heading}</th>}
              <td>
                <Cell bytes={value} label={`Value of ${id.slice(0, 80)}`} onSave={save} />
              </td>
              <td class="narrow">
                <IconButton icon="close" label={`Remove ${id.slice(0, 80)}`} onClick={remove} />
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      {more}
      <form class="add" onSubmit={submit}>
        {inputs.map((input) => (
          <input key={input} class="field" aria-label={input} placeholder={input} autocapitalize="off" />
        ))}
        <button type="submit" class="button">
          <Icon name="plus" /> Add
        </button>
      </form>
    </>
  );
}

async function scanFirst(reader: Reader, command: string, name: Uint8Array, items: number): Promise<Uint8Array[]> {
  let found: Uint8Array[] = [];
  for await (const page of reader.scan([command, name], 'count', items)) {
    found = found.concat(page);
    if (found.length >= items) break;
  }
  return found.slice(0, items);
}

export function HashView(props: ViewProps) {
  const { name, edit } = props;
  const [fields, more] = usePage(props, async (reader, limit) =>
    pairs(await scanFirst(reader, 'hscan', name, 2 * limit)),
  );
  const rows = fields?.map(
    ([field, value]): TableRow => ({
      id: escapeBytes(field),
      heading: <Clipped text={field} />,
      value,
      save: (next) => edit('HSET', field, next),
      remove: () => edit('HDEL', field),
    }),
  );
  const add = (...pair: Uint8Array[]) => edit('HSET', ...pair);
  return <Table columns={['Field', 'Value']} inputs={['New field', 'Its value']} rows={rows} more={more} add={add} />;
}

export function ListView(props: ViewProps) {
  const { name, edit } = props;
  const [items, more] = usePage(props, (reader, limit) => reader.bytes('lrange', name, 0, limit - 1));
  const rows = items?.map(
    (value, index): TableRow => ({
      id: `item ${index}`,
      heading: index,
      value,
      save: (next) => edit('LSET', index, next),
      // Redis removes by value alone, and other items may have the same one.
      async remove() {
        const mark = `removed-${Math.random().toString(36).slice(2)}`;
        if (await edit('LSET', index, mark)) await edit('LREM', 1, mark);
      },
    }),
  );
  return (
    <Table
      columns={['Index', 'Item']}
      inputs={['New item']}
      rows={rows}
      more={more}
      add={(item) => edit('RPUSH', item)}
    />
  );
}

export function SetView(props: ViewProps) {
  const { name, edit } = props;
  const [members, more] = usePage(props, (reader, limit) => scanFirst(reader, 'sscan', name, limit));
  const rows = members?.map(
    (value): TableRow => ({
      id: escapeBytes(value),
      value,
      save: async (next) =>
        escapeBytes(next) !== escapeBytes(value) && (await edit('SADD', next)) && edit('SREM', value),
      remove: () => edit('SREM', value),
    }),
  );
  return (
    <Table
      columns={['Member']}
      inputs={['New member']}
      rows={rows}
      more={more}
      add={(member) => edit('SADD', member)}
    />
  );
}

export function BloomView(props: ViewProps) {
  const [info] = usePage(props, (reader) => reader.call<(string | number)[]>('bf.info', props.name));
  return (
    <dl class="details">
      {pairs(info ?? []).map(([label, value]) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}
