/** Writes the client's method types: for each command and its `…Buffer` twin, overloads by reply and by callback. */
import type { Declaration } from './declarations.ts';
import { expandForms, type Form, isToken, type Slot } from './forms.ts';
import { parseReplyCases, replyType } from './reply.ts';
import { displaySyntax, parseSyntax } from './syntax.ts';

const PRELUDE = `import type { Bytes, Callback, Key, Result, ResultKind, Value } from '../client/types.js';

/** A number, or text that Redis reads as one: a reply's score or cursor, \`'+inf'\`, \`'(5'\`. */
type Numeric = number | bigint | string;
type Token<T extends string> = T | Lowercase<T>;
/** Arrays among the arguments are flattened. */
type Many<T> = Array<T | readonly T[]>;
/** Mapped over the object's own type, because an interface never matches an index signature. */
type Pairs<Name, T> = ReadonlyMap<Name, Value> | (T & object & { readonly [P in keyof T]: Value });
`;

/** Commands whose pairs may also be given as one object or Map, with the type of a pair's name. */
const PAIR_COMMANDS: Record<string, string> = { hset: 'Value', hmset: 'Value', mset: 'Key', msetnx: 'Key' };
const RESERVED = /^(function|default|new|in|delete|class|case|with|enum|arguments|eval|callback)$/;

/** Arguments that share one reply: the slots that all forms begin with, then the tuple elements that may follow. */
interface Overload {
  typeParameters?: string;
  fixed: Slot[];
  tail?: string;
  replies: string[];
}

function slotType({ types, rest }: Slot): string {
  // A wider type makes the narrower ones redundant, and every type of value includes the tokens.
  const values = types.includes('Value') ? ['Value'] : types.filter((type) => !isToken(type));
  const type = values.length > 0 ? values.join(' | ') : `Token<${types.join(' | ')}>`;
  return rest ? `Many<${type}>` : type;
}

function parameters(slots: Slot[]): string[] {
  const used = new Set<string>();
  return slots.map((slot) => {
    let name = slot.name.replace(/[^a-z0-9]+(.?)/g, (_, letter) => letter.toUpperCase());
    if (!/^[a-z]/.test(name)) name = 'option';
    if (RESERVED.test(name)) name += 'Name';
    const base = name;
    for (let n = 2; used.has(name); n++) name = base + n;
    used.add(name);
    return `${slot.rest ? '...' : ''}${name}: ${slotType(slot)}`;
  });
}

class MethodWriter {
  readonly aliases: string[] = [];

  #overload(command: string, forms: Form[], replies: string[]): Overload {
    const [{ slots }] = forms;
    const differs = (slot: Slot, index: number) =>
      slot.rest || forms.some((form) => !form.slots[index] || slotType(form.slots[index]) !== slotType(slot));
    const shared = slots.some(differs) ? slots.findIndex(differs) : slots.length;
    const fixed = slots.slice(0, shared);
    const rests = forms.map((form) => form.slots.slice(shared));
    const widest = rests.find(([first, second]) => first?.rest && first.types.includes('Value') && !second);
    const tails = [...new Set((widest ? [widest] : rests).map((rest) => parameters(rest).join(', ')))];
    if (tails.length === 1) return { fixed, tail: tails[0], replies };

    const name = command.replace(/(?:^|[^a-z0-9]+)(.)/g, (_, letter) => letter.toUpperCase());
    const count = this.aliases.filter((alias) => alias.startsWith(`type ${name}Options`)).length;
    const alias = `${name}Options${count > 0 ? count + 1 : ''}`;
    this.aliases.push(`type ${alias} =\n  | [${tails.join(']\n  | [')}];`);
    return { fixed, tail: `...options: ${alias}`, replies };
  }

  overloads({ name, syntax, reply }: Declaration): Overload[] {
    const cases = parseReplyCases(reply);
    const words = syntax.split(/[\s[\]<>|:.]+/);
    const stray = cases.flatMap(({ when }) => when).find((word) => !words.includes(word));
    if (stray) throw new Error(`The reply of ${name} depends on "${stray}", which its syntax lacks`);
    const subcommand = name.split('|')[1]?.toUpperCase() ?? '';
    const forms = expandForms(parseSyntax(`${subcommand} ${syntax}`), cases);
    const overloads = [...Map.groupBy(forms, (form) => form.cases.toSorted().join())]
      .sort(([a], [b]) => a.length - b.length || a.localeCompare(b))
      .map(([, group]) => this.#overload(name, group, [...new Set(group[0].cases.map((index) => cases[index].reply))]));
    if (!Object.hasOwn(PAIR_COMMANDS, name)) return overloads;
    const [{ fixed, replies }] = overloads;
    const pairs = { name: 'pairs', types: [`Pairs<${PAIR_COMMANDS[name]}, T>`] };
    return [{ typeParameters: '<T>', fixed: [...fixed, pairs], replies }, ...overloads];
  }
}

function signatures({ typeParameters = '', fixed, tail, replies }: Overload, string: 'string' | 'Bytes'): string[] {
  const result = replies.map((reply) => replyType(reply, string)).join(' | ');
  const callback = `Callback<${result}>`;
  // Nothing optional may follow a rest parameter, so there the callback takes an overload of its own.
  const endings = tail
    ? [tail.includes(', ') ? `...rest: [${tail}]` : tail, `...rest: [${tail}, callback: ${callback}]`]
    : [`callback?: ${callback}`];
  return endings.map(
    (ending) => `${typeParameters}(${[...parameters(fixed), ending].join(', ')}): Result<${result}, K>;`,
  );
}

export const usage = ({ name, syntax }: Declaration): string =>
  `${name.replace('|', ' ').toUpperCase()} ${displaySyntax(syntax)}`.trim();

export function methodsSource(declarations: Declaration[]): string {
  const writer = new MethodWriter();
  const members = declarations.flatMap((declaration) => {
    const method = declaration.name.split('|')[0];
    const overloads = writer.overloads(declaration);
    const twins = [
      [method, 'string', `${declaration.help}\n   *\n   * \`${usage(declaration)}\``],
      [`${method}Buffer`, 'Bytes', `\`${method}\`, with the strings of its reply as bytes.`],
    ] as const;
    return twins.flatMap(([name, string, doc]) => {
      const head = `  /**\n   * ${doc.replaceAll('*/', '*\\/')}\n   */\n  ${/^\w+$/.test(name) ? name : `'${name}'`}`;
      return overloads.flatMap((overload) => signatures(overload, string)).map((signature) => head + signature);
    });
  });
  const readOnly = declarations.filter(({ flags }) => flags.includes('readonly'));
  return `${PRELUDE}
/** The methods of commands that only read keys. */
export type ReadOnlyName = ${[...new Set(readOnly.map(({ name }) => `'${name.split('|')[0]}'`))].join(' | ')};

${writer.aliases.join('\n')}

/** A method for each command. \`K\` is how the reply is handed over, and \`Int\` is the type of an integer reply. */
export interface Methods<K extends ResultKind, Int> {
${members.join('\n')}
}
`;
}
