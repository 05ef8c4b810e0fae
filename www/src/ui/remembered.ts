import { type Signal, signal } from '@preact/signals';

const known = new Map<string, Signal<unknown>>();

addEventListener('storage', ({ key, newValue }) => {
  const state = known.get(key ?? '');
  if (state && newValue) state.value = JSON.parse(newValue);
});

/** A signal that outlives the page, in every tab or just this one. If the browser refuses storage, it is only a signal. */
export function remembered<T>(name: string, initial: T, area: 'localStorage' | 'sessionStorage' = 'localStorage') {
  const key = `redlet-playground:${name}`;
  if (!known.has(key)) {
    const state = signal<T>(attempt(() => JSON.parse(window[area].getItem(key) ?? 'null')) ?? initial);
    state.subscribe((value) => attempt(() => window[area].setItem(key, JSON.stringify(value))));
    known.set(key, state);
  }
  return known.get(key) as Signal<T>;
}

function attempt<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}
