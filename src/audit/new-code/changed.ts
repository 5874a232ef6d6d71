// The statements that a change has written. One that it has only moved or laid out anew is not among them.

import { diffArrays } from 'diff';
import type { Repository } from '../../git/repository.ts';
import { pathsBetween } from '../../git/trees.ts';
import { versionsBetween } from '../../git/versions.ts';
import { attempt } from '../../system/errors.ts';
import type { WantedLines } from '../../toolchains/formats/coverage.ts';
import { parserOf } from '../../toolchains/lookup.ts';
import type { SourceStatement } from '../../toolchains/syntax/statements.ts';
import type { Byproducts } from '../judge/byproducts.ts';
import { isGeneratedCode, isShipped } from '../judge/test-files.ts';
import type { AuditRules } from '../rules.ts';
import type { NewStatement } from './statement.ts';

export interface NewCode {
  sinceBase: NewStatement[];
  /** For the whole run. Undefined if that has changed too many files. */
  sinceBaseline?: NewStatement[];
  /** The lines of both, so that the final audit can reuse the last round's results. Undefined if there are none. */
  lines?: WantedLines;
  /** Source files that are left out for their size or their number. */
  tooLarge: string[];
}

const MAX_FILES = 500;
const MAX_CHARACTERS = 500_000;

type StatementReader = (text: string) => SourceStatement[];

async function readerFor(path: string): Promise<{ read: StatementReader; isCompiled?: boolean }> {
  const { parse, linesAsStatements } = await import('../../toolchains/syntax/statements.ts');
  const { grammar } = (await parserOf(path)?.syntax?.grammar()) ?? {};
  return grammar
    ? { read: (text) => parse(text, path, grammar).statements, isCompiled: grammar.isCompiled }
    : { read: linesAsStatements };
}

/** The indexes of the statements that were added, and the code of those that were removed. */
function compare(before: SourceStatement[], after: SourceStatement[]): { added: number[]; removed: string[] } {
  const [earlier, later] = [before, after].map((all) => all.map(({ code }) => code)) as [string[], string[]];
  const parts = diffArrays(earlier, later, { maxEditLength: 2000 });
  if (!parts) return { added: [...later.keys()], removed: earlier };
  const kept = parts.flatMap(({ added, removed, value }) => (removed ? [] : value.map(() => !added)));
  return {
    added: kept.flatMap((isKept, index) => (isKept ? [] : index)),
    removed: parts.flatMap(({ removed, value }) => (removed ? value : [])),
  };
}

async function changedBetween(repo: Repository, from: string, to: string, isWanted: (path: string) => boolean) {
  const paths = (await pathsBetween(repo, from, to)).filter(isWanted);
  if (paths.length > MAX_FILES) return { tooLarge: paths };
  const [written, removed, functions, tooLarge] = [
    [] as NewStatement[],
    new Map<string, number>(),
    new Set<unknown>(),
    [] as string[],
  ];
  for (const { path, before, after } of paths.length > 0 ? await versionsBetween(repo, from, to, isWanted) : []) {
    const [was, text] = [before, after].map((version) => version?.text.replace(/^\uFEFF/, '') ?? '') as [
      string,
      string,
    ];
    if (!isWanted(path) || isGeneratedCode(path, text)) continue;
    const { read, isCompiled } = await readerFor(path);
    // An expression of thousands of parts is too deep to walk.
    const [earlier, later] = [was, text].map((each) =>
      each.length > MAX_CHARACTERS ? undefined : attempt(() => read(each)),
    );
    if (!earlier || !later) {
      tooLarge.push(path);
      continue;
    }
    const file = { path, text, isNew: !before, toolchain: parserOf(path)?.name, isCompiled };
    const difference = compare(earlier, later);
    for (const { inFunction } of earlier) functions.add(inFunction);
    for (const code of difference.removed) removed.set(code, (removed.get(code) ?? 0) + 1);
    for (const index of difference.added)
      written.push({ ...(later[index] as SourceStatement), file, index, inNewFunction: false });
  }
  const isMoved = ({ code }: SourceStatement) =>
    Boolean(removed.get(code) && removed.set(code, (removed.get(code) ?? 1) - 1));
  const statements = written
    .filter((statement) => !isMoved(statement))
    .map((statement) => ({
      ...statement,
      inNewFunction: Boolean(statement.inFunction) && !functions.has(statement.inFunction),
    }));
  return { statements, tooLarge };
}

function linesOf(statements: NewStatement[]): WantedLines {
  const byPath = new Map<string, Set<number>>();
  for (const { file, head, body = head } of statements) {
    const lines = byPath.get(file.path) ?? new Set();
    byPath.set(file.path, lines);
    for (const [first, , last] of [head, body]) for (let line = first; line <= last; line++) lines.add(line);
  }
  return Object.fromEntries([...byPath].map(([path, lines]) => [path, [...lines]]));
}

export async function newCodeOf(
  repo: Repository,
  { base, run }: AuditRules,
  tree: string,
  byproducts: Byproducts,
): Promise<NewCode> {
  const isWanted = (path: string) => isShipped(path) && !isGeneratedCode(path) && !byproducts.has(path);
  const step = await changedBetween(repo, base.tree, tree, isWanted);
  const baseline = run?.baseline ?? base.tree;
  const whole = baseline === base.tree ? step : await changedBetween(repo, baseline, tree, isWanted);
  const all = [...(step.statements ?? []), ...(whole.statements ?? [])];
  return {
    sinceBase: step.statements ?? [],
    sinceBaseline: whole.statements,
    lines: all.length > 0 ? linesOf(all) : undefined,
    tooLarge: step.tooLarge,
  };
}
