/** One item of a command's syntax. */
export type SyntaxNode = (TokenNode | ValueNode | GroupNode) & {
  /** It may be left out. */
  readonly optional?: true;
  /** It may be given more than once. */
  readonly multiple?: true;
};

/** A fixed word, such as `NX`. It is written here in upper case, and accepted in any. */
export interface TokenNode {
  readonly type: 'token';
  readonly token: string;
}

export interface ValueNode {
  readonly type: 'key' | 'string' | 'integer' | 'float';
  readonly name: string;
}

/** Exactly one of the choices, each of which is a sequence. A plain group has one choice. */
export interface GroupNode {
  readonly type: 'group';
  readonly choices: readonly (readonly SyntaxNode[])[];
}

export interface CommandInfo {
  /** In lower case. A subcommand is named as in `object|encoding`. */
  readonly name: string;
  /** Its family, such as `string` or `sorted-set`. */
  readonly group: string;
  readonly help: string;
  /** What follows the name, for display: `key value [NX | XX]`. */
  readonly syntax: string;
  /** The same, as a tree. */
  readonly arguments: readonly SyntaxNode[];
  /** The number of words, the name among them. Negative means at least that many. */
  readonly arity: number;
  /** As COMMAND INFO gives them: `readonly`, `write`, `blocking` and so on. */
  readonly flags: readonly string[];
}
