// The patterns search code with one space between its words, where the text of a string does not look like code.
import type { Skips } from '../settings/declarations.ts';
import { JAVASCRIPT, JAVASCRIPT_TESTS, javascript } from './settings/javascript.ts';

const IMPORTS_RUNNER =
  /['"](node:test|vitest|mocha|ava|bun:test|@jest\/globals|@playwright\/test)['"]|import\.meta\.vitest/;
const MAY_MARK = /\b(only|skip|todo|[fx](it|describe|context|test|suite|specify))\b/;
/** A `fit` that the file imports or defines fits curves. */
const OWN_FIT = /\b(function|const|let|var)\s+fit\b|[{,]\s*fit\s*[,}][^;]*?['"]\.|import\s+fit\b/;

const pattern = (...parts: Parameters<typeof String.raw>) => new RegExp(`(?<![^ ]|\\. )${String.raw(...parts)}`);

const NAME = '(?:describe|it|test|suite|context|specify)';
const HEAD = `(?:[fx]?${NAME}|t|Deno|bench)`;
const LINKS = /(?: \. \w+)*/.source;
const TITLE = /"(?<title>(?:\\.|[^"\\])*)"/.source;
const ARGUMENT = /(?:"(?:\\.|[^"\\])*"|\((?:[^()]|\([^()]*\))*\)|\$\{[^{}]*\}|\[[^\]]*\]|[^,(){}[\]"])+/.source;
const OPTIONS = /\{(?:(?:[^{}]|\{[^{}]*\})* ,)?/.source;
const WITH_OPTIONS = `(?:${HEAD}${LINKS} \\. )?(?:[fx]?${NAME}|bench) \\((?= ${TITLE}|) (?:${ARGUMENT}, )?${OPTIONS}`;

export const skips: Skips = {
  files: JAVASCRIPT,
  code(source, path) {
    const holdsTests = JAVASCRIPT_TESTS.test(path) || /\.(cy|e2e)\./.test(path) || IMPORTS_RUNNER.test(source);
    const code = holdsTests && MAY_MARK.test(source) ? javascript.plain(source) : '';
    const dotted = code.replace(/ \?\. | \[ "(\w+)" \]/g, (_, name) => (name ? ` . ${name}` : ' . '));
    return OWN_FIT.test(source) ? dotted.replace(/(?<![^ ])fit (?!\. only)/g, 'own ') : dotted;
  },
  focus: [
    pattern`(?<mark>(?:(?:describe|it|test)${LINKS} \. only\b${LINKS}|${HEAD}${LINKS} \. only${LINKS}(?= \()))(?: \( ${TITLE})?`,
    pattern`(?<mark>f${NAME}${LINKS})(?: \( ${TITLE}|(?<= each) )`,
    pattern`${WITH_OPTIONS} (?<mark>only : (?:true\b|"[^"]*"))`,
  ],
  skip: [
    pattern`(?:x${NAME}|${HEAD}${LINKS} \. (?:skip|todo))${LINKS} \( ${TITLE}`,
    pattern`${WITH_OPTIONS} (?:skip|todo) : (?:true\b|")`,
  ],
};
