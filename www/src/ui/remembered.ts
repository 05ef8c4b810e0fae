import { type Signal, signal } from '@preact/signals';

const known = new Map<string, Signal<unknown>>();
/** A value from another tab is not written back, where it could overwrite a newer one. */
let isReceiving = false;

addEventListener('storage', ({ key, newValue }) => {
  const state = known.get(key ?? '');
  if (!state || !newValue) return;
  const value = JSON.parse(newValue);
  isReceiving = true;
  state.value = value;
  isReceiving = false;
});

/** A signal that outlives the page, in every tab or just this one. If the browser refuses storage, it is only a signal. */
export function remembered<T>(name: string, initial: T, area: 'localStorage' | 'sessionStorage' = 'localStorage') {
  const key = `redlet-playground:${name}`;
  if (!known.has(key)) {
    const state = signal<T>(attempt(() => JSON.parse(window[area].getItem(key) ?? 'null')) ?? initial);
    state.subscribe((value) => isReceiving || attempt(() => window[area].setItem(key, JSON.stringify(value))));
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
