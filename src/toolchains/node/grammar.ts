import { parser } from '@lezer/javascript';
import { after, childNamed, type Grammar, type StatementRole, type TreeNode } from '../syntax/grammar.ts';

const FUNCTIONS = ['ArrowFunction', 'FunctionExpression', 'FunctionDeclaration', 'MethodDeclaration'];
const OTHERS = /^(For|While|Do|Switch|Throw|Break|Continue)Statement$/;
const BLOCKS = ['Script', 'Block', 'SwitchBody'];

/** It gives a name to a function, a class or a module, as a declaration does. */
const onlyNames = (value: TreeNode | undefined): boolean =>
  !value || [...FUNCTIONS, 'ClassExpression'].includes(value.name) || /^require\([^()]*\)[\w$.]*$/.test(value.text);

function ofExpression({ children: [expression] }: TreeNode): StatementRole | undefined {
  if (!expression || expression.name === 'String') return undefined;
  if (expression.name !== 'AssignmentExpression') return { is: /^super\b/.test(expression.text) ? 'other' : 'effect' };
  const value = expression.children.at(-1);
  return onlyNames(value) || /^(module\.)?exports\b/.test(expression.text)
    ? undefined
    : { is: 'effect', expression: value };
}

function roleOf(node: TreeNode): StatementRole | undefined {
  const { name, parent, children } = node;
  if (parent?.name === 'ArrowFunction' && node === after(parent, 'Arrow')) {
    return name === 'Block' || name === 'ArrowFunction' ? undefined : { is: 'result', expression: node };
  }
  switch (name) {
    case 'IfStatement':
      return { is: 'branch', expression: childNamed(node, 'ParenthesizedExpression')?.children[1] };
    case 'ReturnStatement':
      return { is: 'result', expression: children.slice(1).find((child) => child.name !== ';') };
    case 'ExpressionStatement':
      return ofExpression(node);
    case 'VariableDeclaration': {
      const expression = after(node, 'Equals');
      return parent?.name === 'ForSpec' || onlyNames(expression) ? undefined : { is: 'definition', expression };
    }
    default:
      return OTHERS.test(name) ? { is: 'other' } : undefined;
  }
}

function functionName(node: TreeNode): string | undefined {
  const isMethod = node.name === 'Property' && childNamed(node, 'ParamList');
  if (!FUNCTIONS.includes(node.name) && !isMethod) return undefined;
  const nameIn = (named?: TreeNode) =>
    childNamed(named, 'VariableDefinition', 'PropertyDefinition', 'PrivatePropertyDefinition')?.text;
  const { parent } = node;
  if (parent?.name === 'AssignmentExpression') return /[\w$]*$/.exec(parent.children[0]?.text ?? '')?.[0];
  return nameIn(node) ?? (node.name === 'MethodDeclaration' || isMethod ? '' : (nameIn(parent) ?? ''));
}

const SCRIPT = /(?<=<script\b[^>]*>)([\s\S]*?)(?=<\/script>)/;

export const grammar: Grammar = {
  // In a `.ts` file, `<T>` starts a type and not an element.
  parserFor: (path) =>
    parser.configure({ dialect: /\.([cm]?ts|vue|svelte)$/.test(path) ? 'ts' : /\.tsx$/.test(path) ? 'ts jsx' : 'jsx' }),
  codeIn: (text, path) =>
    /\.(vue|svelte)$/.test(path)
      ? text
          .split(SCRIPT)
          .map((part, at) => (at % 2 ? part : part.replace(/[^\n]/g, ' ')))
          .join('')
      : text,
  roleOf,
  functionName,
  skips: ({ name, text }) =>
    name === 'AmbientDeclaration' || (name === 'IfStatement' && /^if \(import\.meta\.vitest\b/.test(text)),
  logging: /^(?:[\w$]+\??\.)*(console|[_#]?(log(ger)?|debug|trace|assert)([A-Z]\w*)?)(\??\.\w+)*(\?\.)?\(/,
  blocks: BLOCKS,
  never: (node) => ({ node, text: 'false' }),
  empty(node) {
    if (/^(undefined|null|void)\b/.test(node.text)) return undefined;
    const shown = /^\(?\s*</.test(node.text) ? 'null' : 'undefined';
    // TypeScript takes an element of an empty list for a value of any type.
    return { node, text: shown === 'null' ? shown : '[][Number()]', shown };
  },
  without: ({ parent }) => (BLOCKS.includes(parent?.name ?? '') ? '' : '{}'),
  canary: ({ text }) => `if (Date.now()) process.exit(70)${/;\s*$|;\n/.test(text) ? ';' : ''}`,
  canaryWithin({ parent }) {
    if (parent?.name === 'ArrowFunction') return 'Date.now() ? process.exit(70) : ';
    return /^(If|For|While)Statement$/.test(parent?.name ?? '') ? 'if (Date.now()) process.exit(70); else ' : undefined;
  },
};
