// Reads a source file into its statements.
import type { Region } from '../formats/coverage.ts';
import type { Grammar, StatementRole, TreeNode } from './grammar.ts';
import { type Mutation, mutationOf } from './mutation.ts';

export interface SourceStatement {
  /** From its start to the first statement within it. If any of that ran, it did. */
  head: Region;
  /** Its own code, without layout, comments and the statements within it. */
  code: string;
  /** The nearest function around it that has a name; empty if none has. Undefined outside any. */
  inFunction?: string;
  onlyLogs?: boolean;
  /** For a branch, the head of the first statement in it. */
  body?: Region;
  mutation?: Mutation;
  /** What to insert before it, and where, so that a test which runs it fails. */
  canary?: { at: number; text: string };
}

type Offsets = [from: number, to: number];

export interface Parsed {
  statements: SourceStatement[];
  /** Where the string literals are. What looks like a comment in one is none. */
  strings: Offsets[];
}

const withoutLayout = (code: string): string => code.replace(/[\s'"`;,]+/g, '');

/** For a language with no grammar, each line stands for a statement. */
export const linesAsStatements = (text: string): SourceStatement[] =>
  text.split('\n').flatMap((row, at) => {
    const code = withoutLayout(row);
    return /\w/.test(code) ? { head: [at + 1, 0, at + 1, row.length], code } : [];
  });

function treeOf(text: string, path: string, grammar: Grammar) {
  const top: TreeNode = { name: '', from: 0, to: text.length, text, children: [] };
  const [comments, strings]: [Offsets[], Offsets[]] = [[], []];
  const errors: number[] = [];
  let parent = top;
  grammar
    .parserFor(path)
    .parse(grammar.codeIn?.(text, path) ?? text)
    .iterate({
      enter({ name, from, to, type }) {
        if (type.isError) errors.push(from, to);
        if (name.endsWith('Comment')) comments.push([from, to]);
        if (/String$|^RegExp$/.test(name)) strings.push([from, to]);
        if (type.isError || name.endsWith('Comment')) return false;
        const node: TreeNode = { name, from, to, text: text.slice(from, to), parent, children: [] };
        parent.children.push(node);
        parent = node;
        return true;
      },
      leave() {
        parent = parent.parent as TreeNode;
      },
    });
  return { top, comments, strings, errors };
}

/** Gives the line, from 1, and the column of an offset. */
function locator(text: string): (offset: number) => [line: number, column: number] {
  const starts = [0, ...[...text.matchAll(/\n/g)].map(({ index }) => index + 1)];
  return (offset) => {
    let [low, high] = [0, starts.length];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if ((starts[middle] as number) <= offset) low = middle;
      else high = middle;
    }
    return [low + 1, offset - (starts[low] as number)];
  };
}

interface FoundStatement {
  node: TreeNode;
  role: StatementRole;
  inFunction?: string;
  inner: FoundStatement[];
}

function find(node: TreeNode, grammar: Grammar, inFunction?: string): FoundStatement[] {
  if (grammar.skips?.(node)) return [];
  const name = grammar.functionName(node);
  const inner = node.children.flatMap((child) =>
    find(child, grammar, name === undefined ? inFunction : name || inFunction || ''),
  );
  const role = grammar.roleOf(node);
  return role ? [{ node, role, inFunction, inner }] : inner;
}

export function parse(text: string, path: string, grammar: Grammar): Parsed {
  const { top, comments, strings, errors } = treeOf(text, path, grammar);
  const placeOf = locator(text);
  const lineAt = (offset: number) => placeOf(offset)[0];
  const doubtful = new Set(errors.map(lineAt));
  const headOf = ({ node, inner }: FoundStatement): Region => [
    ...placeOf(node.from),
    ...placeOf(inner[0]?.node.from ?? node.to),
  ];
  const onlyLogs = ({ node, role, inner }: FoundStatement): boolean =>
    role.is === 'branch' ? inner.length > 0 && inner.every(onlyLogs) : grammar.logging.test(node.text);

  function codeOf({ node, inner }: FoundStatement): string {
    const within = comments.filter(([from]) => from >= node.from && from < node.to);
    const holes = [...within, ...inner.map(({ node }) => [node.from, node.to] as const)].sort(
      ([one], [other]) => one - other,
    );
    let [code, at] = ['', node.from];
    for (const [from, to] of holes) {
      code += text.slice(at, Math.max(at, from));
      at = Math.max(at, to);
    }
    return withoutLayout(code + text.slice(at, node.to));
  }

  function canaryOf(node: TreeNode): SourceStatement['canary'] {
    if (!grammar.blocks.includes(node.parent?.name ?? '')) {
      const within = grammar.canaryWithin?.(node);
      return within === undefined ? undefined : { at: node.from, text: within };
    }
    const indent = text.slice(node.from - placeOf(node.from)[1], node.from);
    const canary = grammar.canary(node);
    return { at: node.from, text: indent.trim() ? `${canary.replace(/;$/, '')}; ` : `${canary}\n${indent}` };
  }

  function described(found: FoundStatement): SourceStatement[] {
    const { node, role, inFunction, inner } = found;
    const head = headOf(found);
    // Around what the parser could not read, it may have misread the rest.
    const isDoubtful = [...doubtful].some((line) => line >= head[0] - 1 && line <= head[2]);
    const logs = onlyLogs(found);
    const own = (): SourceStatement => ({
      ...{ head, code: codeOf(found), inFunction, onlyLogs: logs, canary: canaryOf(node) },
      body:
        role.is === 'branch' && inner[0]
          ? headOf(inner.find((one) => one.node.from >= (role.expression?.to ?? 0)) ?? inner[0])
          : undefined,
      mutation: logs ? undefined : mutationOf(node, role, grammar, lineAt),
    });
    const within = logs && role.is !== 'branch' ? [] : inner.flatMap(described);
    return isDoubtful ? within : [own(), ...within];
  }
  return { statements: find(top, grammar).flatMap(described), strings };
}
