// The one mutant of a statement. It should change a result and not crash, since a test with no assertion notices a crash.
import { clip, oneLine } from '../../system/text.ts';
import type { Grammar, NodeEdit, StatementRole, TreeNode } from './grammar.ts';

export interface Mutation {
  from: number;
  to: number;
  text: string;
  line: number;
  /** For a person: "`a + b` → `a - b`". */
  change: string;
  /** The higher, the likelier it is to matter. */
  weight: number;
}

const OPERATORS: Record<string, string> = {
  ...{ '===': '!==', '!==': '===', '==': '!=', '!=': '==', '<': '>=', '>=': '<', '>': '<=', '<=': '>' },
  ...{ '+': '-', '-': '+', '*': '+', '/': '*', '//': '*', '%': '*' },
};
const BOOLEANS: Record<string, string> = { true: 'false', false: 'true', True: 'False', False: 'True' };

/** What lies in these decides the value of the whole, which a field of an object or a part of a text need not. */
const PASSES_ON = /^(Binary|Unary|Parenthesized|Conditional|Call|Await|TypeCast)Exp|^Arg(List|uments)$/;
const isText = ({ name, children }: TreeNode): boolean => /String/.test(name) || children.some(isText);

function swapped(node: TreeNode, grammar: Grammar): NodeEdit | undefined {
  const [, operator, , more] = node.children;
  const other = operator && !more && (grammar.operators?.[operator.text] ?? OPERATORS[operator.text]);
  if (!operator || !other || (/^[-+*]/.test(other) && isText(node))) return undefined;
  return {
    node,
    text: node.text.slice(0, operator.from - node.from) + other + node.text.slice(operator.to - node.from),
  };
}

/** The outermost operator that decides an expression's value. */
function inOperator(node: TreeNode | undefined, grammar: Grammar): NodeEdit | undefined {
  if (!node || !PASSES_ON.test(node.name)) return undefined;
  const own = node.name.startsWith('Binary') ? swapped(node, grammar) : undefined;
  return (
    own ?? node.children.reduce<NodeEdit | undefined>((found, child) => found ?? inOperator(child, grammar), undefined)
  );
}

function ofLiteral(node: TreeNode | undefined): NodeEdit | undefined {
  if (node && Object.hasOwn(BOOLEANS, node.text)) return { node, text: BOOLEANS[node.text] as string };
  return node && /^(0|[1-9]\d{0,8})$/.test(node.text) ? { node, text: String(Number(node.text) + 1) } : undefined;
}

function editOf(
  statement: TreeNode,
  { is, expression }: StatementRole,
  grammar: Grammar,
): [NodeEdit | undefined, weight: number] {
  if (is === 'branch') return [expression && grammar.never(expression), 3];
  if (is === 'other') return [undefined, 0];
  const inValue = inOperator(expression, grammar);
  if (is === 'result')
    return [inValue ?? ofLiteral(expression) ?? (expression && grammar.empty(expression, statement)), 4];
  if (inValue) return [inValue, 3];
  if (is === 'definition') return [ofLiteral(expression), 1];
  return [{ node: statement, text: grammar.without(statement), shown: '' }, 2];
}

const quoted = (code: string): string => `\`${clip(oneLine(code), 60)}\``;

export function mutationOf(
  statement: TreeNode,
  role: StatementRole,
  grammar: Grammar,
  lineAt: (offset: number) => number,
): Mutation | undefined {
  const [edit, weight] = editOf(statement, role, grammar);
  if (!edit || edit.text === edit.node.text) return undefined;
  const { node, text, shown = text } = edit;
  const change = shown ? `${quoted(node.text)} → ${quoted(shown)}` : `${quoted(node.text)} removed`;
  return { from: node.from, to: node.to, text, line: lineAt(node.from), change, weight };
}
