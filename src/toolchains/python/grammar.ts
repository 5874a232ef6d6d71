import { parser } from '@lezer/python';
import { after, childNamed, type Grammar, type StatementRole, type TreeNode } from '../syntax/grammar.ts';

const OTHERS = /^(For|While|With|Match|Raise|Break|Continue|Yield|Delete|Assert)Statement$/;

function roleOf(node: TreeNode): StatementRole | undefined {
  const [first, second] = node.children;
  switch (node.name) {
    case 'IfStatement':
      return { is: 'branch', expression: second };
    case 'ReturnStatement':
      // The parts of a tuple with no brackets are children of the statement.
      return { is: 'result', expression: second };
    case 'ExpressionStatement':
      return /String$|^Ellipsis$/.test(first?.name ?? '') ? undefined : { is: 'effect' };
    case 'UpdateStatement':
      return { is: 'effect', expression: node.children.at(-1) };
    case 'AssignStatement': {
      const expression = after(node, 'AssignOp');
      if (!expression || first?.text === '__all__') return undefined;
      return { is: first?.name === 'MemberExpression' ? 'effect' : 'definition', expression };
    }
    default:
      return OTHERS.test(node.name) ? { is: 'other' } : undefined;
  }
}

export const grammar: Grammar = {
  parserFor: () => parser,
  roleOf,
  functionName: (node) => (node.name === 'FunctionDefinition' ? childNamed(node, 'VariableName')?.text : undefined),
  skips: ({ name, text }) => name === 'IfStatement' && /^if (\w+\.)?TYPE_CHECKING\b/.test(text),
  logging: /^(print|warnings\.warn|(\w+\.)*_*(log|logger|logging)\.\w+)\(/i,
  blocks: ['Script', 'Body', 'StatementGroup'],
  never: (node) => ({ node, text: 'False' }),
  empty: (node) => ({ node, text: 'None' }),
  without: () => 'pass',
  canary: () => '__import__("os")._exit(70)',
};
