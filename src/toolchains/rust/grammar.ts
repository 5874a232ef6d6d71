import { parser } from '@lezer/rust';
import {
  after,
  childNamed,
  enclosing,
  type Grammar,
  type NodeEdit,
  type StatementRole,
  type TreeNode,
} from '../syntax/grammar.ts';

const HAS_DEFAULT = /^([iuf](\d+|size)|bool|char|String|&('\w+ )?str|(Option|Vec|HashMap|HashSet|BTreeMap)<.*)$/s;

function ofExpression(statement: TreeNode): StatementRole | undefined {
  const [expression] = statement.children;
  switch (expression?.name) {
    case 'IfExpression':
      return { is: 'branch', expression: expression.children[1] };
    case 'ReturnExpression':
      return { is: 'result', expression: expression.children[1] };
    case 'AssignmentExpression':
      // Without its first assignment, a variable does not compile.
      return { is: /^\w+ = /.test(expression.text) ? 'definition' : 'effect', expression: expression.children.at(-1) };
    default:
      if (/^(Match|For|While|Loop|Break|Continue|Block|Unsafe)/.test(expression?.name ?? '')) return { is: 'other' };
      return statement.text.endsWith(';') ? { is: 'effect' } : { is: 'result', expression };
  }
}

function roleOf(node: TreeNode): StatementRole | undefined {
  if (node.parent?.name !== 'Block') return undefined;
  if (node.name === 'LetDeclaration') return { is: 'definition', expression: after(node, '=') };
  if (node.name === 'MacroInvocation') return { is: 'other' };
  return node.name === 'ExpressionStatement' ? ofExpression(node) : undefined;
}

function empty(node: TreeNode, statement: TreeNode): NodeEdit | undefined {
  const owner = enclosing(node, 'FunctionItem', 'ClosureExpression');
  const isOwners = statement.text.startsWith('return') || statement.parent?.parent === owner;
  if (!owner || !isOwners || node.text === 'None') return undefined;
  const type = after(owner, '->')?.text ?? '';
  if (HAS_DEFAULT.test(type)) return { node, text: 'Default::default()' };
  const inResult = /^(?:\w+::)*Result<([^,]*)[,>]/.exec(type)?.[1] ?? '';
  return HAS_DEFAULT.test(inResult) ? { node, text: 'Ok(Default::default())' } : undefined;
}

export const grammar: Grammar = {
  parserFor: () => parser,
  roleOf,
  functionName: (node) => (node.name === 'FunctionItem' ? childNamed(node, 'BoundIdentifier')?.text : undefined),
  skips: ({ name, children }) =>
    name === 'AttributeItem' && children.some(({ text }) => /^#\[(cfg\((all\()?test\b|(\w+::)*test\b)/.test(text)),
  logging: /^(\w+::)*(e?print(ln)?|trace|debug|info|warn|error|log|(debug_)?assert\w*)!/,
  blocks: ['Block'],
  // An unsigned number that falls below zero is a crash.
  operators: { '+': '*' },
  never: (node) =>
    node.name === 'LetDeclaration' ? undefined : { node, text: `false && (${node.text})`, shown: 'false' },
  empty,
  without: ({ text }) => `if false { ${text} }`,
  // A `const fn` may panic, and may not exit.
  canary: () => 'if true { panic!() };',
  isCompiled: true,
};
