/** The engine's refusal of a command. The message is Redis's, and starts with a code such as `WRONGTYPE`. */
export class ReplyError extends Error {
  /** The command that failed. Arguments that may hold a password are left out. */
  declare command?: { name: string; args: unknown[] };
  /** On `EXECABORT`: why the transaction's commands were refused. */
  declare previousErrors?: Error[];

  override get name(): string {
    return 'ReplyError';
  }
}
