import { posix } from 'node:path';
import { forEachChild, parse, type SyntaxNode, type Word, type WordPart } from 'unbash';
import { folderOf } from '../../../system/folders.ts';
import { hasPosixShell } from '../../../system/platform.ts';
import type { TreePair } from '../../tree-pair.ts';

export interface Invocation {
  words: string[];
  dir: string;
}

const UNKNOWN = '\0';
const OWN_FOLDER =
  /dirname\s+(?:--\s+)?"?(?:\$\((?:realpath|readlink -f) "?)?\$\{?(?:0|BASH_SOURCE)[^)]*\)+"?((?:\/\.\.)*)/;

/** The simple commands and assignments in shell text, with variables and `cd` followed as far as the text itself tells. */
export function invocationsIn(
  files: TreePair,
  text: string,
  start: string,
  script?: string,
  platform = process.platform,
): Invocation[] {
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
      found.push({ words: [`${node.name}=${expand(node.value)}`], dir });
    }
    if (node.type !== 'Command' || !node.name) return;
    const words = [node.name, ...node.args].flatMap((word) => (word.type === 'Word' ? split(word) : []));
    const target = words.at(-1) ?? UNKNOWN;
    if (words[0] === 'popd' || (words[0] === 'cd' && target === '-')) dir = start;
    else if (words[0] !== 'cd' && words[0] !== 'pushd') found.push({ words, dir });
    else if (!target.includes(UNKNOWN)) dir = files.locate(dir, target) ?? dir;
  };
  // To PowerShell and cmd, the backslash in `.\check.ps1` escapes nothing.
  visit(parse(script !== undefined || hasPosixShell(platform) ? text : text.replace(/\\(?=[\w.*])/g, '/')));
  return found;
}
