/** HELP, which redis-cli answers itself. */
import { commands } from 'redlet/commands';
import { findCommand, titleOf } from '../text/syntax.ts';

const GROUPS = [...new Set(commands.map(({ group }) => `@${group}`))];

const OVERVIEW = `HELP <command>  what a command does, as in HELP SET
HELP @<group>   the commands of a group
CLEAR           empties this console

Tab      completes a command, an option or a key
Up, Down go through your history
Esc      ends a wait, a subscription or MONITOR

Groups: ${GROUPS.join(' ')}`;

export function help(topic: string[]): string {
  if (topic.length === 0) return OVERVIEW;
  const name = findCommand(topic)?.name;
  const found = commands.filter(
    (command) =>
      command.name === name || command.name.startsWith(`${name}|`) || `@${command.group}` === topic[0].toLowerCase(),
  );
  if (found.length === 0) return `There is no command or group "${topic.join(' ')}". Groups: ${GROUPS.join(' ')}`;
  return found.map((command) => `${titleOf(command)} ${command.syntax}\n  ${command.help}`).join('\n\n');
}
