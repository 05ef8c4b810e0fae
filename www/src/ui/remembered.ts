import { effect, type Signal, signal } from '@preact/signals';

/** A signal that outlives the page. Where the browser refuses storage, it is only a signal. */
export function remembered<T>(name: string, initial: T): Signal<T> {
  const key = `redlet-playground:${name}`;
  const read = (): T => JSON.parse(localStorage.getItem(key) ?? 'null');
  const state = signal(attempt(read) ?? initial);
  effect(() => {
    const text = JSON.stringify(state.value);
    attempt(() => localStorage.setItem(key, text));
  });
  return state;
}

function attempt<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}
