// All that shell text may run, in any branch, loop, function or substitution. For what it is sure to run, see pipelines.ts.
import { posix } from 'node:path';
import { forEachChild, parse, type SyntaxNode, type Word, type WordPart } from 'unbash';
import { folderOf } from '../folders.ts';
import { hasPosixShell, type Platform } from '../platform.ts';
import { UNKNOWN } from './words.ts';

/** A simple command, or an assignment as the one word `NAME=VALUE`. */
export interface Invocation {
  words: string[];
  dir: string;
}

/** Where the text runs. `dir` and `script` are paths from `root`. */
interface ShellContext {
  /** Without it, the words that ask for an absolute path are unknown. */
  root?: string;
  dir?: string;
  /** The file that the text comes from. */
  script?: string;
  /** Where `cd WORD` leads from `dir`, unless that is not to be followed. */
  locate?(dir: string, word: string): string | undefined;
  platform?: Platform;
}

/** A few lines of `a=$a$a` would otherwise fill the memory. */
const MAX_VALUE_LENGTH = 64 * 1024;
const OWN_FOLDER =
  /dirname\s+(?:--\s+)?"?(?:\$\((?:realpath|readlink -f) "?)?\$\{?(?:0|BASH_SOURCE)[^)]*\)+"?((?:\/\.\.)*)/;

const relativeFolder = (dir: string, word: string) => (/^[/~]/.test(word) ? undefined : posix.join(dir, word));

export const isAssignment = ({ words }: Invocation): boolean => words.length === 1 && /^\w+=/.test(words[0] ?? '');

export const isWellFormed = (text: string): boolean => !parse(text).errors?.length;

/**
 * The invocations in order, with variables and `cd` followed as far as the text itself tells. Malformed text may run
 * anything, so an unknown program comes before those that could be made out.
 */
export function invocationsIn(text: string, context: ShellContext = {}): Invocation[] {
  const { root, dir: start = '', script, locate = relativeFolder, platform = process.platform } = context;
  const absolute = (path: string) => (root === undefined ? UNKNOWN : posix.join(root, path));
  // To PowerShell and cmd, the backslash in `.\check.ps1` escapes nothing.
  const tree = parse(script !== undefined || hasPosixShell(platform) ? text : text.replace(/\\(?=[\w.*])/g, '/'));
  const variables = new Map<string, string>();
  const found: Invocation[] = tree.errors?.length ? [{ words: [UNKNOWN], dir: start }] : [];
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
      const value = expand(node.value);
      variables.set(node.name, value.length > MAX_VALUE_LENGTH ? UNKNOWN : value);
      found.push({ words: [`${node.name}=${value}`], dir });
    }
    if (node.type !== 'Command' || !node.name) return;
    const words = [node.name, ...node.args].flatMap((word) => (word.type === 'Word' ? split(word) : []));
    const target = words.at(-1) ?? UNKNOWN;
    if (words[0] === 'popd' || (words[0] === 'cd' && target === '-')) dir = start;
    else if (words[0] !== 'cd' && words[0] !== 'pushd') found.push({ words, dir });
    else if (!target.includes(UNKNOWN)) dir = locate(dir, target) ?? dir;
  };
  visit(tree);
  return found;
}

/** Whether the text sends output to a file anywhere. */
export function redirectsToFile(text: string): boolean {
  let found = false;
  const visit = (node: SyntaxNode): void => {
    if (node.type === 'Redirect' && node.operator.includes('>')) {
      const target = node.target?.value ?? '';
      found ||= target !== '/dev/null' && !(node.operator === '>&' && /^(\d+|-)$/.test(target));
    }
    forEachChild(node, visit);
  };
  visit(parse(text));
  return found;
}
