/** The types of `live`, taken from the methods of the read-only commands. */
import type { Methods, ReadOnlyName } from '../generated/methods.js';

export type LiveName = ReadOnlyName | `${ReadOnlyName}Buffer`;

/** Each overload as `[arguments, result]`. TypeScript repeats the first of a method that has fewer. */
type Overloads<Method> = Method extends {
  (...args: infer A1): infer R1;
  (...args: infer A2): infer R2;
  (...args: infer A3): infer R3;
  (...args: infer A4): infer R4;
  (...args: infer A5): infer R5;
  (...args: infer A6): infer R6;
  (...args: infer A7): infer R7;
  (...args: infer A8): infer R8;
}
  ? [A1, R1] | [A2, R2] | [A3, R3] | [A4, R4] | [A5, R5] | [A6, R6] | [A7, R7] | [A8, R8]
  : never;

type Forms<Name extends LiveName, Int> = Overloads<Methods<'sync', Int>[Name]>;

type Matching<Form, Args> = Form extends [infer Accepted, infer Result]
  ? Args extends Accepted
    ? Result
    : never
  : never;

export type LiveArguments<Name extends LiveName> = Forms<Name, number>[0];

export type LiveResult<Name extends LiveName, Args, Int> = Matching<Forms<Name, Int>, Args>;
