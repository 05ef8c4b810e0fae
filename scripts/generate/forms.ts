/**
 * Expands a command's syntax into forms: the lists of arguments that it accepts, each of which is one tuple type.
 *
 * - Neighbouring options may come in any order. Where that makes too many forms, options of the same shape
 *   are first made interchangeable (so a repeated one passes), and at last they all become one open list.
 * - A tuple type has at most one open-ended part, so all between the first repeat and the last is one list.
 * - Each form knows which of the reply's cases it selects, so that the result's type can follow the options.
 */
import type { SyntaxNode } from '../../src/js/entries/command-info.ts';
import type { ReplyCase } from './reply.ts';

export interface Slot {
  name: string;
  /** The tokens, quoted and in upper case, and the names of the types that it accepts. */
  types: string[];
  /** It stands for any number of arguments. */
  rest?: boolean;
}

export interface Form {
  slots: Slot[];
  /** The indexes of the reply cases that can apply: more than one where an open list hides the options. */
  cases: number[];
}

/** Past this many forms, the compiler's errors are unreadable and its checks slow. */
const MAX_FORMS = 160;
const STRICTNESS = ['exact', 'by-shape', 'open'] as const;
const VALUE_TYPES = { key: 'Key', string: 'Value', integer: 'Numeric', float: 'Numeric' };

class TooManyForms extends Error {}

export const isToken = (type: string): boolean => type.startsWith("'");
const unique = <T>(items: T[]): T[] => [...new Set(items)];

/** What a form looks like once its tokens are ignored. */
function shapeOf({ slots, cases }: Form): string {
  const shapes = slots.map(({ types, rest }) => (!rest && types.every(isToken) ? 'token' : `${rest}${types}`));
  return `${shapes} ${cases}`;
}

/** Joins forms that differ only in their first token, as `EX seconds` and `PX milliseconds` do. */
function merge(forms: Form[]): Form[] {
  const groups = Map.groupBy(forms, (form) => shapeOf(form) + form.slots.slice(1).map((slot) => slot.types));
  return [...groups.values()].map((group) => ({
    cases: group[0].cases,
    slots: group[0].slots.map((slot, index) => {
      const peers = group.map((form) => form.slots[index]);
      const isSame = peers.every((peer) => peer.name === slot.name);
      const name = isSame ? slot.name : slot.types.every(isToken) ? 'option' : 'argument';
      return { ...slot, name, types: unique(peers.flatMap((peer) => peer.types)) };
    }),
  }));
}

function openList(slots: Slot[]): Slot {
  const names = unique(slots.map((slot) => slot.name));
  const name = names.length === 1 ? names[0] : 'args';
  return { name, types: unique(slots.flatMap((slot) => slot.types)), rest: true };
}

/** Each form of `heads` followed by each form of `tails`. The earlier reply case wins. */
function product(heads: Form[], tails: Form[]): Form[] {
  return heads.flatMap((head) =>
    tails.map((tail) => {
      const slots = [...head.slots, ...tail.slots];
      const first = slots.findIndex((slot) => slot.rest);
      const count = slots.findLastIndex((slot) => slot.rest) - first + 1;
      if (count > 1) slots.splice(first, count, openList(slots.slice(first, first + count)));
      return { slots, cases: unique(head.cases.flatMap((a) => tail.cases.map((b) => Math.min(a, b)))) };
    }),
  );
}

function startsWithToken(node: SyntaxNode): boolean {
  if (node.type !== 'group') return node.type === 'token';
  return node.choices.every(([first]) => first !== undefined && startsWithToken(first));
}

const isOption = (node: SyntaxNode): boolean => node.optional === true && startsWithToken(node);

class Expander {
  readonly #cases: ReplyCase[];
  readonly #strictness: (typeof STRICTNESS)[number];
  readonly #empty: Form;

  constructor(cases: ReplyCase[], strictness: (typeof STRICTNESS)[number]) {
    this.#cases = cases;
    this.#strictness = strictness;
    this.#empty = { slots: [], cases: [cases.length - 1] };
  }

  sequence(nodes: readonly SyntaxNode[]): Form[] {
    if (nodes.length === 0) return [this.#empty];
    const end = nodes.findIndex((node) => !isOption(node));
    const optionCount = end < 0 ? nodes.length : end;
    const heads = optionCount > 1 ? this.#options(nodes.slice(0, optionCount)) : this.#item(nodes[0]);
    return this.#limit(product(heads, this.sequence(nodes.slice(Math.max(optionCount, 1)))));
  }

  #limit(forms: Form[]): Form[] {
    if (forms.length > MAX_FORMS && this.#strictness !== 'open') throw new TooManyForms();
    return forms;
  }

  #item(node: SyntaxNode): Form[] {
    return node.optional ? [this.#empty, ...this.#given(node)] : this.#given(node);
  }

  /** The forms of a node that is present. A repeat may be empty, or no array could be spread into it. */
  #given(node: SyntaxNode): Form[] {
    const forms = this.#once(node);
    return node.multiple ? [this.#open(forms)] : forms;
  }

  #once(node: SyntaxNode): Form[] {
    if (node.type === 'group') return merge(node.choices.flatMap((choice) => this.sequence(choice)));
    const word = node.type === 'token' ? node.token : node.name;
    const index = this.#cases.findIndex(({ when }) => when.includes(word));
    const types = [node.type === 'token' ? `'${word}'` : VALUE_TYPES[node.type]];
    return [{ slots: [{ name: word.toLowerCase(), types }], cases: index < 0 ? this.#empty.cases : [index] }];
  }

  #open(forms: Form[]): Form {
    const cases = unique(forms.flatMap((form) => form.cases));
    return { slots: [openList(forms.flatMap((form) => form.slots))], cases };
  }

  #options(nodes: readonly SyntaxNode[]): Form[] {
    const options = nodes.map((node) => this.#given(node));
    if (this.#strictness === 'open') {
      // With one option or none, the reply's case is still known.
      const few = [this.#empty, ...options.flat()];
      return [...merge(few.filter((form) => !form.slots.some((slot) => slot.rest))), this.#open(few)];
    }
    if (this.#strictness === 'exact') return this.#orders(options);
    const alike = [...Map.groupBy(options, (forms) => forms.map(shapeOf).join()).values()];
    return this.#orders(alike.flatMap((group) => Array<Form[]>(group.length).fill(merge(group.flat()))));
  }

  /** Every selection of the options, in every order. An option that is listed twice may be used twice. */
  #orders(options: Form[][]): Form[] {
    const forms = [this.#empty];
    for (const option of new Set(options)) {
      forms.push(...product(option, this.#orders(options.toSpliced(options.indexOf(option), 1))));
      this.#limit(forms);
    }
    return forms;
  }
}

/** The forms at the greatest strictness that keeps them few enough. */
export function expandForms(nodes: readonly SyntaxNode[], cases: ReplyCase[], level = 0): Form[] {
  try {
    return new Expander(cases, STRICTNESS[level]).sequence(nodes);
  } catch (error) {
    if (error instanceof TooManyForms) return expandForms(nodes, cases, level + 1);
    throw error;
  }
}
