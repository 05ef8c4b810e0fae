/** Writes docs/commands.md. */
import type { Declaration } from './declarations.ts';
import { usage } from './methods.ts';
import { parseReplyCases, replyType } from './reply.ts';

const INTRODUCTION = `# Commands

<!-- Generated from the declarations in src/commands by \`npm run docs\`. -->

Each command is a lower-case method of the client, with a \`…Buffer\` twin that gives strings as bytes. A subcommand is
the first argument: \`db.object('ENCODING', key)\`. [Compatibility](compatibility.md) lists the differences from Redis 8.8.

In the syntax, \`UPPER\` is a fixed word, \`[a | b]\` is optional, \`<a | b>\` is a group, and \`...\` means one or more.
Replies are the TypeScript types that the method resolves to; the first case that applies counts.
`;

const cell = (text: string) => text.replaceAll('|', '\\|');

function replyText(reply: string): string {
  const cases = parseReplyCases(reply).map(({ when, reply }, index) => {
    const type = `\`${replyType(reply, 'string').replace(/\bInt\b/g, 'number')}\``;
    return when.length > 0 ? `With ${when.join(' or ')}: ${type}` : index > 0 ? `Otherwise: ${type}` : type;
  });
  return cases.join('<br>');
}

function row(declaration: Declaration): string {
  const cells = [`\`${usage(declaration)}\``, declaration.help, replyText(declaration.reply)];
  return `| ${cells.map(cell).join(' | ')} |`;
}

export function referencePage(declarations: Declaration[]): string {
  const groups = [...Map.groupBy(declarations, ({ group }) => group)];
  const contents = groups.map(([group]) => `[${group}](#${group})`).join(' · ');
  const sections = groups.map(([group, members]) => {
    const rows = members.toSorted((a, b) => (a.name < b.name ? -1 : 1)).map(row);
    return `## ${group}\n\n| Command | What it does | Reply |\n|---|---|---|\n${rows.join('\n')}\n`;
  });
  return [INTRODUCTION, `${contents}\n`, ...sections].join('\n');
}
