/** Everything that derives from the command declarations. */
import type { CommandInfo } from '../../src/js/entries/command-info.ts';
import { GENERATED } from '../build/wasm.ts';
import { write } from '../shell.ts';
import { type Declaration, readDeclarations } from './declarations.ts';
import { methodsSource } from './methods.ts';
import { referencePage } from './reference.ts';
import { displaySyntax, parseSyntax } from './syntax.ts';

export const REFERENCE = 'docs/commands.md';

const isPublic = ({ flags }: Declaration) => !flags.includes('internal');

/** A container such as OBJECT does nothing without a subcommand; COMMAND does. */
function callable(declarations: Declaration[]): Declaration[] {
  return declarations.filter(isPublic).filter(({ flags, arity }) => !flags.includes('container') || arity === -1);
}

function commandInfo({ name, group, help, syntax, arity, flags }: Declaration): CommandInfo {
  const shown = flags.filter((flag) => flag !== 'container');
  return { name, group, help, syntax: displaySyntax(syntax), arguments: parseSyntax(syntax), arity, flags: shown };
}

function commandsSource(declarations: Declaration[]): string {
  return `import type { CommandInfo } from '../entries/command-info.js';

/** Every command, family by family, and then every subcommand. */
export const commands: readonly CommandInfo[] = [
${declarations.map((declaration) => `  ${JSON.stringify(commandInfo(declaration))},`).join('\n')}
];
`;
}

function namesSource(declarations: Declaration[]): string {
  const names = declarations.map(({ name }) => name).filter((name) => !name.includes('|'));
  const readOnly = declarations.filter(({ flags }) => flags.includes('readonly')).map(({ name }) => name.split('|')[0]);
  return `/** A command's index here is its number in the engine. */
export const COMMAND_NAMES: readonly string[] = '${names.join(' ')}'.split(' ');

/** For each command, 1 if it or one of its subcommands is read-only. */
export const READ_ONLY: string = '${names.map((name) => Number(readOnly.includes(name))).join('')}';
`;
}

export function generateFromDeclarations(): void {
  const declarations = readDeclarations();
  write(`${GENERATED}/names.ts`, namesSource(declarations));
  write(`${GENERATED}/methods.ts`, methodsSource(callable(declarations)));
  write(`${GENERATED}/commands.ts`, commandsSource(declarations.filter(isPublic)));
}

export const currentReference = (): string => referencePage(callable(readDeclarations()));
