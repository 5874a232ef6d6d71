// The manual's pages, and the examples in them.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Lexer } from 'marked';
import { literally } from '../../src/system/text.ts';
import { PACKAGE_ROOT } from './fixture.ts';

export const pageText = (page) => readFileSync(join(PACKAGE_ROOT, page), 'utf8');

const pagesIn = (folder) =>
  readdirSync(join(PACKAGE_ROOT, folder)).flatMap((name) => (name.endsWith('.md') ? `${folder}/${name}` : []));

export const GUIDES = ['README.md', ...pagesIn('docs').filter((page) => !/architecture|figures/.test(page))];
export const PAGES = ['README.md', 'CONTRIBUTING.md', 'CHANGELOG.md', ...pagesIn('docs'), ...pagesIn('docs/reference')];

export const blocksIn = (page) => Lexer.lex(pageText(page)).filter(({ type }) => type === 'code');

/** Each command of a page's `sh` and `console` blocks, with the lines that it is shown to print. */
export const commandsIn = (page) =>
  blocksIn(page).flatMap(({ lang, text }) => {
    const whole = text.replace(/ \\\n\s*/g, ' ');
    const parts = { sh: whole.split('\n'), console: whole.split(/^\$ /m) }[lang] ?? [];
    return parts.filter(Boolean).map((part) => {
      const [command, ...shown] = part.split('\n');
      return { command, shown: shown.filter(Boolean) };
    });
  });

/** Matches output that has these lines in this order, however it is wrapped. `…` stands for any text. */
export const showing = (lines) =>
  new RegExp(lines.map((line) => literally(line.replace(/\s/g, '')).replaceAll('…', '.*')).join('.*'));

export const unwrapped = (output) => output.replace(/\s/g, '');
