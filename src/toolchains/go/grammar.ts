import { parser } from '@lezer/go';
import {
  after,
  childNamed,
  enclosing,
  type Grammar,
  type NodeEdit,
  type StatementRole,
  type TreeNode,
} from '../syntax/grammar.ts';

const FUNCTIONS = ['FunctionDecl', 'MethodDecl', 'FunctionLiteral'];
const BLOCKS = ['Block', 'SwitchBlock', 'SelectBlock'];
const OTHERS = /^(For|Switch|TypeSwitch|Select|Defer|Go|Goto|Send)Statement$/;

function roleOf(node: TreeNode): StatementRole | undefined {
  const { name, parent, children } = node;
  if (name === 'IfStatement')
    return { is: 'branch', expression: children[children.findIndex((child) => child.name === 'Block') - 1] };
  if (!BLOCKS.includes(parent?.name ?? '')) return undefined;
  switch (name) {
    case 'ReturnStatement':
      return { is: 'result', expression: children[1] };
    case 'ExprStatement':
    case 'IncDecStatement':
      return { is: node.text.startsWith('panic(') ? 'other' : 'effect' };
    case 'Assignment':
      return { is: node.text.startsWith('_ =') ? 'other' : 'effect', expression: children.at(-1) };
    case 'VarDecl':
      return { is: 'definition', expression: after(childNamed(node, 'VarSpec') ?? node, ':=', '=') };
    default:
      return OTHERS.test(name) ? { is: 'other' } : undefined;
  }
}

/** The type of each value that the function around the node returns. */
function resultTypes(node: TreeNode): string[] {
  const [, results] = enclosing(node, ...FUNCTIONS)?.children.toReversed() ?? [];
  if (results?.name !== 'Parameters') return results ? [results.text] : [];
  return results.children.flatMap(({ name, children }) => {
    const names = children.filter((child) => child.name === 'DefName').length;
    return name === 'Parameter' ? Array(names || 1).fill(children.at(-1)?.text) : [];
  });
}

/** The statement stays behind `if false`, since Go refuses a variable or an import that nothing uses. */
function empty(_result: TreeNode, node: TreeNode): NodeEdit | undefined {
  // An `err` that is passed on is mostly nil.
  if (/^return( (nil|err|0|""|false|\w+\{\}),?)+$/.test(node.text)) return undefined;
  const zeros = resultTypes(node).map((type) => `*new(${type})`);
  return { node, text: `if false { ${node.text} }; return ${zeros.join(', ')}`, shown: 'return zero values' };
}

export const grammar: Grammar = {
  parserFor: () => parser,
  roleOf,
  functionName: (node) =>
    FUNCTIONS.includes(node.name) ? (childNamed(node, 'DefName', 'FieldName')?.text ?? '') : undefined,
  logging: /^(fmt\.F?[pP]rint\w*|(\w+\.)*(s?log|logger)\.\w+)\(/i,
  blocks: BLOCKS,
  never: (node) => ({ node, text: `false && (${node.text})`, shown: 'false' }),
  empty,
  without: ({ text }) => `if false { ${text} }`,
  canary: () => 'panic(70)',
  isCompiled: true,
};
