import { remembered } from '../ui/remembered.ts';

/** The ids of the lessons whose last step has run. */
export const finished = remembered<string[]>('finished', []);

export function finish(id: string): void {
  if (!finished.value.includes(id)) finished.value = [...finished.value, id];
}
