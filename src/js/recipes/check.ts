/** Arguments are checked before a script runs, because one that fails halfway keeps its writes. */

/** About 31 years: any time plus such a span is exact in Lua's doubles. */
export const LONGEST_MS = 1e12;

export function checkInteger(name: string, value: number, least: number, most: number): number {
  if (Number.isInteger(value) && value >= least && value <= most) return value;
  const Failure = typeof value === 'number' ? RangeError : TypeError;
  throw new Failure(`'${name}' must be a whole number from ${least} to ${most}`);
}

export function checkText(name: string, value: string): string {
  if (typeof value === 'string' && value !== '' && value.isWellFormed()) return value;
  throw new TypeError(`'${name}' must be a well-formed string that is not empty`);
}

/** A misspelt option would otherwise be a default that nobody asked for. */
export function checkNoOthers(others: object): void {
  const [name] = Object.keys(others);
  if (name !== undefined) throw new TypeError(`There is no option '${name}'`);
}
