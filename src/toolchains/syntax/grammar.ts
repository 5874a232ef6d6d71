import type { Parser } from '@lezer/common';

/** A node of a syntax tree, by the names of Lezer's grammars. Comments are no children. */
export interface TreeNode {
  name: string;
  from: number;
  to: number;
  text: string;
  parent?: TreeNode;
  children: TreeNode[];
}

/** What a statement does, which decides its mutant. `expression` is its condition, or the value that it gives or stores. */
export interface StatementRole {
  is: 'branch' | 'result' | 'effect' | 'definition' | 'other';
  expression?: TreeNode;
}

/** Other text for a node. */
export interface NodeEdit {
  node: TreeNode;
  text: string;
  /** How a person would write it, where the compiler needs more. */
  shown?: string;
}

/** What the kit has to know of a language to find a change's statements, and to make mutants of them. */
export interface Grammar {
  parserFor(path: string): Parser;
  /** The file's code, with blanks for all else. */
  codeIn?(text: string, path: string): string;
  /** Undefined for what is no statement, and for one that only declares, imports or exports. */
  roleOf(node: TreeNode): StatementRole | undefined;
  /** A function's name, which may be empty. Undefined for any other node. */
  functionName(node: TreeNode): string | undefined;
  /** Whether it holds only types or tests. */
  skips?(node: TreeNode): boolean;
  /** Matches a statement that only logs or asserts. */
  logging: RegExp;
  /** The nodes that hold a list of statements. */
  blocks: string[];
  /** Operators that take another than the usual one in a mutant. */
  operators?: Record<string, string>;
  /** Makes a condition false. */
  never(condition: TreeNode): NodeEdit | undefined;
  /** Makes a statement give an empty value in place of `result`. */
  empty(result: TreeNode, statement: TreeNode): NodeEdit | undefined;
  /** Text that takes the place of a statement, and does nothing. */
  without(statement: TreeNode): string;
  /** A statement that fails the test which runs it, in the style of the one that it is put `before`. */
  canary(before: TreeNode): string;
  /** The same for a statement that is in no list, where the language has a way. */
  canaryWithin?(before: TreeNode): string | undefined;
  /** Tests are built from the source each time, so they never run an older version of it. */
  isCompiled?: true;
}

export const childNamed = (node: TreeNode | undefined, ...names: string[]): TreeNode | undefined =>
  node?.children.find(({ name }) => names.includes(name));

/** The child that follows the first one with such a name. */
export function after({ children }: TreeNode, ...names: string[]): TreeNode | undefined {
  const at = children.findIndex(({ name }) => names.includes(name));
  return at < 0 ? undefined : children[at + 1];
}

/** The nearest node above with such a name. */
export const enclosing = ({ parent }: TreeNode, ...names: string[]): TreeNode | undefined =>
  parent && (names.includes(parent.name) ? parent : enclosing(parent, ...names));
