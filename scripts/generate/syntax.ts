/**
 * A declaration's syntax. `UPPER` is a token and `name` a value (`key`, `name:key`, `name:int` and `name:float`
 * are typed); `[a | b]` is optional, `<a | b>` is a group, and `...` after an item means one or more.
 */
import type { SyntaxNode, ValueNode } from '../../src/js/entries/command-info.ts';

const VALUE_TYPES: Record<string, ValueNode['type']> = { key: 'key', int: 'integer', float: 'float', '': 'string' };

export function parseSyntax(text: string): SyntaxNode[] {
  const words = text.match(/\.\.\.|[[\]<>|]|(?:(?!\.\.\.)[^\s[\]<>|])+/g) ?? [];
  const take = (word: string) => words[0] === word && words.shift() !== undefined;

  function sequence(): SyntaxNode[] {
    const nodes: SyntaxNode[] = [];
    while (words.length > 0 && !/^[\]>|]$/.test(words[0]!)) {
      const node = item(words.shift()!);
      nodes.push(take('...') ? { ...node, multiple: true } : node);
    }
    return nodes;
  }

  function group(close: string): SyntaxNode {
    const choices = [sequence()];
    while (take('|')) choices.push(sequence());
    if (!take(close)) throw new Error(`"${close}" is missing in the syntax "${text}"`);
    return choices.length === 1 && choices[0].length === 1 ? choices[0][0] : { type: 'group', choices };
  }

  function item(word: string): SyntaxNode {
    if (word === '[') return { ...group(']'), optional: true };
    if (word === '<') return group('>');
    if (!/[a-z]/.test(word)) return { type: 'token', token: word };
    const [name, type = name === 'key' ? 'key' : ''] = word.split(':');
    if (!(type in VALUE_TYPES)) throw new Error(`Unknown type in "${word}", in the syntax "${text}"`);
    return { type: VALUE_TYPES[type], name };
  }

  const nodes = sequence();
  if (words.length > 0) throw new Error(`Stray "${words[0]}" in the syntax "${text}"`);
  return nodes;
}

/** The syntax as users read it, without the types. */
export const displaySyntax = (text: string): string => text.replace(/:(key|int|float)\b/g, '');
