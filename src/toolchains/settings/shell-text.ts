import { type Command, forEachChild, parse, type SyntaxNode, type Word } from 'unbash';
import { isLiteral } from '../../system/shell-text/words.ts';
import type { Parts } from './parts.ts';

/** A file of test cases. Edits to these are judged by running their earlier version. */
export const TEST_CASES = /[._-](test|spec)\.(?!(ba|z)?sh$)\w+$|(^|\/)test_[^/]*\.py$/;

const MEANINGFUL = ['operator', 'operators', 'background', 'kind', 'terminator', 'append', 'quoted', 'shebang'];
const leavesOut = ({ args }: Command) => args.some(({ text }) => /^-.*(ignore|exclude|deselect|skip)/i.test(text));
const isCaseFile = (word: Word) => /^\w|^\.\//.test(word.value) && TEST_CASES.test(word.value) && isLiteral(word);

/** Shell text without its layout, comments and style of quoting. A list of test files in it may grow. */
export function shellParts(text: string, name: string): Parts {
  const script = parse(text);
  if (script.errors?.length) return { [name]: text.trim() };
  const tests: string[] = [];
  const shape = (node: SyntaxNode, listing: boolean): string => {
    if (node.type === 'Word' && listing && isCaseFile(node)) {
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
