import type { Word, WordPart } from 'unbash';

/** Stands for text that only a running shell can work out. No real argument holds this character. */
export const UNKNOWN = '\0';

const SHELL = /(^|\/)(ba|da|z|k)?sh$/;

const isLiteralPart = (part: WordPart): boolean =>
  part.type === 'DoubleQuoted'
    ? part.parts.every(isLiteralPart)
    : /^(Literal|SingleQuoted|AnsiCQuoted)$/.test(part.type);

/** Whether the shell takes a word as it stands, with nothing to expand. */
export const isLiteral = (word: Word): boolean => word.parts?.every(isLiteralPart) ?? true;

/** Whether a command's word at this index is shell text in its turn, as in `xargs sh -c TEXT`. */
export const isInlineScript = (words: string[], at: number): boolean =>
  /^-[a-z]*c$/.test(words[at - 1] ?? '') && words.slice(0, at).some((word) => SHELL.test(word));

/** A command on one line, for patterns. A word with blanks in it becomes `_`, so that it cannot pass for several. */
export const lineOf = (words: string[]): string => words.map((word) => (/\s/.test(word) ? '_' : word)).join(' ');
