/** The address after `#`, as in `#lessons/chat`. A fragment works under any base path, and never reaches a server. */
import { signal } from '@preact/signals';

const read = (): string[] =>
  location.hash
    .slice(1)
    .split('/')
    // Unlike decodeURIComponent, this takes a link that was cut short.
    .map((part) => new URLSearchParams(`=${part.replaceAll('&', '%26').replaceAll('+', '%2B')}`).get('')!);

export const route = signal(read());

addEventListener('hashchange', () => {
  route.value = read();
});

export function linkTo(...parts: string[]): string {
  return new URL(`#${parts.map((part) => encodeURIComponent(part.toWellFormed())).join('/')}`, location.href).href;
}

export function go(...parts: string[]): void {
  location.assign(linkTo(...parts));
}

/** A phone shows one thing at a time. Elsewhere the console is always in sight. */
export function showConsole(): void {
  if (!document.querySelector('.consoles')?.checkVisibility()) go('console');
}
