import { posix } from 'node:path';
import { type Command, forEachChild, parse, type SyntaxNode, type Word, type WordPart } from 'unbash';
import { type Comparison, folderOf } from './comparison.ts';
import { TEST_CASES } from './names.ts';
import type { Parts } from './parts.ts';

export interface Invocation {
  words: string[];
  dir: string;
}

const UNKNOWN = '\0';
const OWN_FOLDER =
  /dirname\s+(?:--\s+)?"?(?:\$\((?:realpath|readlink -f) "?)?\$\{?(?:0|BASH_SOURCE)[^)]*\)+"?((?:\/\.\.)*)/;

/** The simple commands in shell text, with variables and `cd` followed as far as the text itself tells. */
export function invocationsIn(files: Comparison, text: string, start: string, script?: string): Invocation[] {
  const absolute = (path: string) => posix.join(files.repo.root, path);
  const variables = new Map<string, string>();
  const found: Invocation[] = [];
  let dir = start;

  const expandPart = (part: WordPart): string => {
    if ('value' in part) return part.value;
    if (part.type === 'DoubleQuoted') return part.parts.map(expandPart).join('');
    if (/^\$(PWD|\{PWD\}|\(pwd\))$/.test(part.text)) return absolute(dir);
    if (part.text.includes('--show-toplevel')) return absolute('');
    const up = /^\$\{(0|BASH_SOURCE.*)%\/\*\}$/.test(part.text) ? '' : OWN_FOLDER.exec(part.text)?.[1];
    if (script !== undefined && up !== undefined) return absolute(`${folderOf(script)}${up}`);
    if (part.type === 'SimpleExpansion') return variables.get(part.text.slice(1)) ?? UNKNOWN;
    if (part.type !== 'ParameterExpansion') return UNKNOWN;
    return (
      variables.get(part.parameter) ?? (part.operation?.type === 'Default' ? expand(part.operation.operand) : UNKNOWN)
    );
  };
  const expand = (word: Word): string => word.parts?.map(expandPart).join('') ?? word.value;
  const split = (word: Word): string[] => (/^\$\S+$/.test(word.text) ? expand(word).split(/\s+/) : [expand(word)]);

  const visit = (node: SyntaxNode): void => {
    const outer = dir;
    forEachChild(node, visit);
    if (node.type === 'Subshell' || node.type === 'CommandExpansion') dir = outer;
    if (node.type === 'Assignment' && node.value.type === 'Word') {
      variables.set(node.name, expand(node.value));
      if (node.name === 'NODE_OPTIONS') found.push({ words: ['node', ...expand(node.value).split(/\s+/)], dir });
    }
    if (node.type !== 'Command' || !node.name) return;
    const words = [node.name, ...node.args].flatMap((word) => (word.type === 'Word' ? split(word) : []));
    const target = words.at(-1) ?? UNKNOWN;
    if (words[0] === 'popd' || (words[0] === 'cd' && target === '-')) dir = start;
    else if (words[0] !== 'cd' && words[0] !== 'pushd') found.push({ words, dir });
    else if (!target.includes(UNKNOWN)) dir = files.locate(dir, target) ?? dir;
  };
  visit(parse(text));
  return found;
}

/** Whether the shell takes a word as it stands, with nothing to expand. */
export function isLiteral(word: Word): boolean {
  const fixed = (part: WordPart): boolean =>
    part.type === 'DoubleQuoted' ? part.parts.every(fixed) : /^(Literal|SingleQuoted|AnsiCQuoted)$/.test(part.type);
  return word.parts?.every(fixed) ?? true;
}

const MEANINGFUL = ['operator', 'operators', 'background', 'kind', 'terminator', 'append', 'quoted', 'shebang'];
const leavesOut = ({ args }: Command) => args.some(({ text }) => /^-.*(ignore|exclude|deselect|skip)/i.test(text));

/** Shell text without its layout, comments and style of quoting. A list of test files in it may grow. */
export function shellParts(text: string, name: string): Parts {
  const script = parse(text);
  if (script.errors?.length) return { [name]: text.trim() };
  const tests: string[] = [];
  const shape = (node: SyntaxNode, listing: boolean): string => {
    if (
      node.type === 'Word' &&
      listing &&
      /^\w|^\.\//.test(node.value) &&
      TEST_CASES.test(node.value) &&
      isLiteral(node)
    ) {
      tests.push(node.value);
      return '‹tests›';
    }
    if (node.type === 'Word') {
      return isLiteral(node) ? JSON.stringify(node.value) : node.text.replace(/\$\{(\w+)\}(?!\w)/g, '$$$1');
    }
    if (node.type === 'HereDocBody' || node.type === 'ArithmeticCommand') return text.slice(node.pos, node.end);
    const own = Object.entries(node).filter(([key, value]) => value !== undefined && MEANINGFUL.includes(key));
    const inner = [node.type === 'Assignment' ? node.name : node.type === 'FileDescriptor' ? String(node.value) : ''];
    forEachChild(node, (next) => inner.push(shape(next, node.type === 'Command' && !leavesOut(node))));
    return `${node.type}${own.join()}(${inner.join(' ').replace(/(‹tests› )+‹tests›/g, '‹tests›')})`;
  };
  const whole = shape(script, false);
  return { [name]: whole, ...(tests.length > 0 && { [`${name} test files`.trim()]: tests }) };
}
