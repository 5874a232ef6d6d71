import { forEachChild, parse, type SyntaxNode, type Word } from 'unbash';
import { quote } from '../../system/shell-text/quote.ts';
import { isInlineScript, isLiteral } from '../../system/shell-text/words.ts';

export const PLACEHOLDER = '{files}';

/** A name that means itself to any shell, however often it is read. */
const INERT = /^[\p{L}\p{N}_./][\p{L}\p{N}_./+-]*$/u;

/** A program would take `-rf` for an option, and `@list` or `+1` for something else again. */
const asOperand = (path: string): string => (/^[\p{L}\p{N}_.]/u.test(path) ? path : `./${path}`);

/**
 * The command with the files as its arguments. Where `{files}` stands inside text that some program may hand to a
 * shell again, no quoting is safe, so names that would need it are `leftOut`.
 */
export function withFiles(command: string, paths: string[]): { run: string; leftOut: string[] } {
  const names = paths.map(asOperand);
  const inert = names.filter((name) => INERT.test(name));
  let embedded = false;
  const asText = (text: string) =>
    text.replaceAll(PLACEHOLDER, () => {
      embedded = true;
      return inert.join(' ');
    });

  const fill = (source: string): string => {
    const edits: { word: Word; text: string }[] = [];
    const visit = (node: SyntaxNode): void => {
      // The positions inside backquotes with escapes are not this text's.
      if (node.type === 'Script' && node.source !== undefined) return;
      const words = node.type === 'For' ? (node.wordlist ?? []) : node.type === 'Command' ? node.args : [];
      const program = node.type === 'Command' ? (node.name?.value ?? '') : '';
      const spelt = [program, ...words.map(({ text }) => text)];
      words.forEach((word, at) => {
        if (word.type !== 'Word' || !word.value.includes(PLACEHOLDER) || !isLiteral(word) || program === 'eval') return;
        if (isInlineScript(spelt, at + 1)) edits.push({ word, text: quote(fill(word.value)) });
        else if (/^(-[\w-]+=)?\{files\}$/.test(word.value)) {
          edits.push({ word, text: names.map((name) => quote(word.value.replace(PLACEHOLDER, () => name))).join(' ') });
        }
      });
      forEachChild(node, visit);
    };
    visit(parse(source));
    let filled = '';
    let from = 0;
    for (const { word, text } of edits.sort((first, second) => first.word.pos - second.word.pos)) {
      filled += asText(source.slice(from, word.pos)) + text;
      from = word.end;
    }
    return filled + asText(source.slice(from));
  };
  const run = fill(command);
  return { run, leftOut: embedded ? paths.filter((path) => !INERT.test(asOperand(path))) : [] };
}

/** Windows allows a command line 32 KB, and a name may be quoted several times over on its way. */
const MAX_BATCH_BYTES = 6000;

export function inBatches(paths: string[]): string[][] {
  const batches: string[][] = [];
  let room = 0;
  for (const path of paths) {
    const size = Buffer.byteLength(quote(path)) + 1;
    if (size > room) {
      batches.push([]);
      room = MAX_BATCH_BYTES;
    }
    batches.at(-1)?.push(path);
    room -= size;
  }
  return batches;
}
