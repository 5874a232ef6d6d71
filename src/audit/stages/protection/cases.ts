import { isWellFormed } from '../../../system/shell-text/invocations.ts';

const ASSERTS = /\b(assert|expect|test|check)|\b(diff|cmp|grep|throw|raise)\b|^\s*(if )?(! )?\[/im;
const STRINGS = /(["'`])(?:\\.|(?!\1)[^\\\n])*\1/g;
/** What could end the script well, or disarm the cases that follow. */
const DISARMS =
  /\b_?exit\b(?![ (]+[1-9])|\b(exitCode|SystemExit|trap|exec|alias|unset|excepthook|uncaughtException)\b|set \+|\/\*|"""|'''|\b(assert[\w.]*|expect) *=[^=]|^return\b/m;
const DEFINITION = /^\s*(?:(?:async )?(?:function|def) (\w+)|(\w+) *\(\) *\{)/gm;
const DANGLING = /^\s*(if|while|for)\b.*\)\s*$|(&&|\|\||\\)\s*$/;

const rowsOf = (text: string) => text.split('\n').filter((row) => !/^\s*(#(?!!)|\/\/|$)/.test(row));

/** The module that a line imports from. Importing one more name from it is part of adding a case. */
const moduleOf = (row = '') =>
  /^(?:from (\S+) import|(?:import .* from |const .* = require\()(['"][^'"]*['"])\)?;?$)/.exec(row)?.slice(1).join('');

/** The runs of lines that `after` adds; undefined if it also changes or drops one. */
function insertions(before: string[], after: string[]): { at: number; rows: string[] }[] | undefined {
  const added: { at: number; rows: string[] }[] = [];
  let at = 0;
  for (const row of after) {
    if (row === before[at] || (moduleOf(row) !== undefined && moduleOf(row) === moduleOf(before[at]))) at++;
    else if (added.at(-1)?.at === at) added.at(-1)?.rows.push(row);
    else added.push({ at, rows: [row] });
  }
  return at === before.length ? added : undefined;
}

/** Whether the lines stand on their own, so that they cannot swallow the ones around them. */
function standsAlone(rows: string[], before: string, isShell: boolean): boolean {
  const text = rows.join('\n');
  const code = text.replace(/"""|'''/g, '/*').replace(STRINGS, '');
  const closed = isShell
    ? isWellFormed(text) && !code.includes('<<')
    : code.split(/[([{]/).length === code.split(/[)\]}]/).length;
  const redefines = [...code.matchAll(DEFINITION)].some(([, first, name = first]) =>
    new RegExp(`\\b${name}\\b`).test(before),
  );
  const returnsEarly = /^\s/.test(text) && /\breturn\b/.test(code);
  return closed && !redefines && !returnsEarly && !DISARMS.test(code) && !DANGLING.test(rows.at(-1) ?? '');
}

/** A script that holds its own test cases may gain more, as any test file may. */
export function onlyGainsCases(before: string, after: string, isShell: boolean): boolean {
  const old = rowsOf(before);
  const added = insertions(old, rowsOf(after));
  if (!added?.some(({ rows }) => ASSERTS.test(rows.join('\n')))) return false;
  // Without `set -e`, the last command alone gives a shell script its exit code.
  const failsLoudly = /^set -\w*e|^#!.* -\w*e/m.test(before) || /\bexit [1-9]/.test(old.slice(-3).join('\n'));
  if (isShell && !failsLoudly && added.at(-1)?.at === old.length) return false;
  return added.every(({ rows }) => standsAlone(rows, before, isShell));
}
