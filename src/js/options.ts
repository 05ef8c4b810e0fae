import { classOf } from './engine/frame.js';

/** What each option must be, and the test of it. */
export type OptionRules<Options> = Record<keyof Options, [expected: string, accepts: (value: unknown) => boolean]>;

export function checkOptions<Options extends object>(
  caller: string,
  rules: OptionRules<Options>,
  options: Options,
): void {
  if (classOf(options) !== 'Object') throw new TypeError(`${caller}() takes an object of options`);
  for (const [name, value] of Object.entries(options)) {
    if (value === undefined) continue;
    if (!Object.hasOwn(rules, name)) throw new TypeError(`${caller}() has no option '${name}'`);
    const [expected, accepts] = rules[name as keyof Options];
    if (!accepts(value)) throw new TypeError(`The option '${name}' must be ${expected}`);
  }
}
