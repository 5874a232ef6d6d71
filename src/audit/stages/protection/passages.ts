// Finds what matters in a file of any language, knowing no more of it than its strings, comments and brackets.

import type { Parts } from '../../../toolchains/settings/parts.ts';
import type { SettingsFile } from '../../../toolchains/settings/tool.ts';

const STRING = /"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'/.source;
const LEXICONS: [RegExp, RegExp][] = [
  [/\.(xml(\.dist)?|\w*proj|props|targets|(run)?settings)$/, /(<!--[\s\S]*?-->)/g],
  [
    /\.(go|work|rs|gradle|groovy|kts?|java|scala|cs|php|swift|c|cpp|jsonc?|[cm]?[jt]sx?)$/,
    new RegExp(`${STRING}|\`[^\`]*\`|(//.*|/\\*[\\s\\S]*?\\*/)`, 'g'),
  ],
  [/^/, new RegExp(`${STRING}|(#\\[\\[[\\s\\S]*?\\]\\]|^=begin[\\s\\S]*?^=end|#.*)`, 'gm')],
];

const blank = (text: string) => text.replace(/./g, ' ');

/** The source with its comments blanked, and as `bare` with the insides of its strings too. Nothing moves. */
export function withoutComments(source: string, path: string): { code: string; bare: string } {
  const [, lexicon] = LEXICONS.find(([name]) => name.test(path)) as [RegExp, RegExp];
  return {
    code: source.replace(lexicon, (text, comment) => (comment ? blank(text) : text)),
    bare: source.replace(lexicon, (text, comment) => (comment ? blank(text) : text[0] + blank(text.slice(1)))),
  };
}

export const matchesOf = (text: string, { source, flags }: RegExp): RegExpExecArray[] => [
  ...text.matchAll(new RegExp(source, `gm${flags.replace(/[gm]/g, '')}`)),
];

/** The same for any spacing, style of quotes, semicolons and trailing commas. */
function squeezed(passage: string): string {
  const words = passage.match(new RegExp(`${STRING}|[^\\s;"'(){}[\\]<>,=:+!&|]+|[^\\s;]`, 'g')) ?? [];
  return words
    .filter((word, at) => word !== ',' || !/^[)\]}]$/.test(words[at + 1] ?? ''))
    .map((word) => word.replace(/^'(.*)'$/, '"$1"'))
    .join('\0')
    .replace(/\0?([(){}[\]<>,=:+!&|])\0?/g, '$1')
    .replaceAll('\0', ' ');
}

/** Each passage is its own name, so that a verdict shows the one that was lost or added. */
export function passageParts(source: string, path: string, { kept, fixed, harmless }: SettingsFile): Parts {
  const { code, bare } = withoutComments(source, path);
  const passages = (pattern?: RegExp) =>
    (pattern ? matchesOf(code, pattern) : [])
      .filter(({ index }) => code[index] === bare[index])
      .map(({ index, 0: match }) => {
        let end = index;
        for (let depth = 0; end < code.length && (end < index + match.length || depth > 0); end++) {
          depth += Number('([{'.includes(bare.charAt(end))) - Number(')]}'.includes(bare.charAt(end)));
        }
        return squeezed(code.slice(index, end));
      })
      .filter((passage) => !harmless?.test(passage));
  const parts: Parts = Object.fromEntries(passages(kept).map((passage) => [passage, true]));
  for (const passage of passages(fixed)) parts[passage] = `${parts[passage] ?? ''}+`;
  return parts;
}
