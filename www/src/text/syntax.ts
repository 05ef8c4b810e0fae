/**
 * Follows typed words through a command's syntax. A state is the list of items still to come, and a word leads from
 * each state to none or several. Options that were passed over stay in the list, as Redis takes them in any order.
 */
import { type CommandInfo, commands, type SyntaxNode } from 'redlet/commands';

type State = readonly SyntaxNode[];
export type Leaf = Exclude<SyntaxNode, { type: 'group' }>;

export interface Position {
  command: CommandInfo;
  /** Every reading of the words so far, the likeliest first. There is none if they fit no form of the command. */
  states: State[];
}

const MOST_STATES = 16;
const BY_NAME = new Map(commands.map((command) => [command.name, command]));

export const titleOf = ({ name }: CommandInfo): string => name.replace('|', ' ').toUpperCase();

export function findCommand([first = '', second]: string[]): CommandInfo | undefined {
  return BY_NAME.get(`${first}|${second}`.toLowerCase()) ?? BY_NAME.get(first.toLowerCase());
}

export function follow(words: string[]): Position | undefined {
  const command = findCommand(words);
  if (!command) return undefined;
  let states = [command.arguments];
  for (const word of words.slice(command.name.split('|').length)) {
    const steps = states.flatMap(stepsFrom).filter(([leaf]) => accepts(leaf, word));
    steps.sort(([a], [b]) => Number(b.type === 'token') - Number(a.type === 'token'));
    states = [...new Map(steps.map(([, rest]) => [describe(rest), rest])).values()].slice(0, MOST_STATES);
  }
  return { command, states };
}

/** Whether the words are a whole command. */
export const isComplete = (words: string[]): boolean =>
  follow(words)?.states.some((state) => state.every(mayBeAbsent)) ?? false;

export const expectedAt = ({ states }: Position): Leaf[] => states.flatMap(stepsFrom).map(([leaf]) => leaf);

export const describe = (state: State): string => state.map(describeNode).join(' ');

function describeNode(node: SyntaxNode): string {
  const isGroup = node.type === 'group';
  const inner = isGroup ? node.choices.map(describe).join(' | ') : node.type === 'token' ? node.token : node.name;
  return `${node.optional ? `[${inner}]` : isGroup ? `<${inner}>` : inner}${node.multiple ? '...' : ''}`;
}

/** Each item that could come next, with what would be left after it. */
function stepsFrom(state: State): [Leaf, State][] {
  const steps: [Leaf, State][] = [];
  for (const [index, node] of state.entries()) {
    const passed = isOption(node) ? state.slice(0, index).filter(isOption) : [];
    const again = node.multiple ? [{ ...node, optional: true as const }] : [];
    const rest = [...again, ...passed, ...state.slice(index + 1)];
    if (node.type !== 'group') steps.push([node, rest]);
    else for (const [leaf, inner] of node.choices.flatMap(stepsFrom)) steps.push([leaf, [...inner, ...rest]]);
    if (!mayBeAbsent(node)) break;
  }
  return steps;
}

function mayBeAbsent(node: SyntaxNode): boolean {
  return node.optional ?? (node.type === 'group' && node.choices.some((choice) => choice.every(mayBeAbsent)));
}

const isOption = (node: SyntaxNode): boolean => !!node.optional && stepsFromInside(node).every(isToken);
const isToken = ([leaf]: [Leaf, State]) => leaf.type === 'token';
const stepsFromInside = (node: SyntaxNode): [Leaf, State][] =>
  node.type === 'group' ? node.choices.flatMap(stepsFrom) : [[node, []]];

function accepts(leaf: Leaf, word: string): boolean {
  if (leaf.type === 'token') return leaf.token === word.toUpperCase();
  return leaf.type === 'key' || leaf.type === 'string' || /\d|inf/i.test(word);
}
