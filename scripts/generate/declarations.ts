import { existsSync, globSync } from 'node:fs';
import { capture, digest, readText, write } from '../shell.ts';

/** A `command!` block, as declarations.rs prints it. */
export interface Declaration {
  name: string;
  group: string;
  arity: number;
  /** Redis's flags, and ours: `container` and `internal`. */
  flags: string[];
  syntax: string;
  reply: string;
  help: string;
}

/** Printing them needs a native build of the crate, so the result is kept until a file that declares any changes. */
function printDeclarations(): string {
  const declares = (path: string) => /command!|COMMANDS|FAMILIES/.test(readText(path));
  const sources = [...globSync('src/**/*.rs').filter(declares).sort(), 'scripts/generate/declarations.rs'];
  const kept = `target/package/declarations-${digest(sources)}.tsv`;
  if (!existsSync(kept)) write(kept, capture('cargo', ['run', '--quiet', '--example', 'declarations']));
  return readText(kept);
}

/** In the order of the commands' numbers. Subcommands come last. */
export function readDeclarations(): Declaration[] {
  const lines = printDeclarations().trimEnd().split('\n');
  return lines.map((line) => {
    const [name, group, arity, flags, syntax, reply, help] = line.split('\t');
    return { name, group, arity: Number(arity), flags: flags.match(/\S+/g) ?? [], syntax, reply, help: help.trim() };
  });
}
