// New comments that silence a linter or a type checker. Whether one hides anything shows when it is taken out.

import type { Repository } from '../../git/repository.ts';
import { withRenames } from '../../git/trees.ts';
import type { Versions } from '../../git/versions.ts';
import { versionsBetween } from '../../git/versions.ts';
import { commandOf } from '../../journal/results.ts';
import { clip, oneLine } from '../../system/text.ts';
import { parserOf } from '../../toolchains/lookup.ts';
import { observe } from '../../workspace/results/lists.ts';
import { runInCopy } from '../copies.ts';
import type { Finding } from '../findings/findings.ts';
import { hasFailure } from '../findings/findings.ts';
import { isGeneratedCode, isTestFile } from '../judge/test-files.ts';
import type { Facts, Stage } from '../stage.ts';

interface Silencer {
  from: number;
  to: number;
  text: string;
  isWholeFile: boolean;
}

/** Those in a file's new version that its old one lacks. */
async function silencersIn({ path, before, after }: Versions): Promise<Silencer[]> {
  const syntax = parserOf(path)?.syntax;
  const text = after?.text ?? '';
  if (!syntax?.suppressions) return [];
  const { wholeFile, local } = syntax.suppressions;
  const known = (before?.text ?? '').split('\n').map((row) => row.trim());
  const isNew = (at: number) => {
    const row =
      text
        .slice(text.lastIndexOf('\n', at) + 1)
        .split('\n', 1)[0]
        ?.trim() ?? '';
    return !known.includes(row) || known.splice(known.indexOf(row), 1).length === 0;
  };
  const matches = [...text.matchAll(new RegExp(`(?<whole>${wholeFile.source})|${local.source}`, 'gm'))].filter(
    ({ index }) => isNew(index),
  );
  if (matches.length === 0) return [];
  const { parse } = await import('../../toolchains/syntax/statements.ts');
  const { strings } = parse(text, path, (await syntax.grammar()).grammar);
  return matches
    .filter(({ index }) => !strings.some(([from, to]) => from < index && index < to))
    .map((match) => ({
      from: match.index,
      to: match.index + match[0].length,
      text: match[0],
      isWholeFile: match.groups?.whole !== undefined,
    }));
}

/** A comment keeps its length, so that a formatter has nothing to say. An attribute becomes one. */
const disarmed = ({ text }: Silencer): string =>
  text.startsWith('#[') || text.startsWith('#![') ? `/*${text.replace(/[^\n]/g, ' ')}*/` : text.replace(/[a-z]/gi, 'x');

/** The errors that the checks would list without these comments. */
async function hiddenBy({ auditor, tree, pairs }: Facts, writes: Record<string, string>): Promise<Finding[]> {
  const found: Finding[] = [];
  for (const { now } of pairs.filter(({ now }) => now.kind === 'check')) {
    // A check that runs tests too may call a linter first. With its tests left out, that is quick.
    const leftOut = [...new Set(now.list.map(({ file }) => file))].filter(
      (path) => isTestFile(path) && !Object.hasOwn(writes, path) && !now.run.includes(path),
    );
    const bare = await runInCopy(auditor, commandOf(now), {
      tree,
      variant: { replacements: [], writes },
      only: { leftOut: leftOut.slice(1) },
    });
    const known = new Set(now.diagnostics?.found.map(({ file, line, message }) => `${file}:${line} ${message}`));
    const hidden = (bare && observe(auditor.logs, bare).diagnostics?.found)?.filter(
      ({ file, line, message }) => Object.hasOwn(writes, file) && !known.has(`${file}:${line} ${message}`),
    );
    if (hidden?.length) found.push({ kind: 'silenced-errors', command: now, hidden });
  }
  return found;
}

export const suppressions: Stage = async (facts, found) => {
  const { auditor, rules, tree, byAgents } = facts;
  const paths = new Set(byAgents.flatMap(({ path, status }) => (status !== 'deleted' && parserOf(path) ? path : [])));
  if (paths.size === 0 || hasFailure(found)) return [];
  const files = await versionsBetween(
    auditor.project.repo,
    rules.base.tree,
    tree,
    (path) => parserOf(path) !== undefined,
  );
  const origins = new Map(
    (await withRenames(auditor.project.repo, rules.base.tree, tree, byAgents)).map(({ path, from }) => [path, from]),
  );
  const comments: { path: string; text: string }[] = [];
  const writes: Record<string, string> = {};
  for (const file of files.filter(({ path, after }) => paths.has(path) && !isGeneratedCode(path, after?.text ?? ''))) {
    const before = file.before ?? files.find(({ path }) => path === origins.get(file.path))?.before;
    const silencers = await silencersIn({ ...file, before });
    const whole = silencers.find(({ isWholeFile }) => isWholeFile);
    if (whole) comments.push({ path: file.path, text: clip(oneLine(whole.text.replace(/^(\/[/*]+|#)\s+/, '')), 60) });
    // A test of types says what must not compile in just this way.
    const local = whole
      ? []
      : silencers.filter(({ text }) => !(isTestFile(file.path) && text.includes('expect-error')));
    for (const silencer of local.reverse()) {
      const text = writes[file.path] ?? file.after?.text ?? '';
      writes[file.path] = text.slice(0, silencer.from) + disarmed(silencer) + text.slice(silencer.to);
    }
  }
  return [
    ...(comments.length > 0 ? [{ kind: 'silenced-files' as const, comments }] : []),
    ...(Object.keys(writes).length > 0 ? await hiddenBy(facts, writes) : []),
  ];
};

/** Whether one of these files has such a comment in `to` that it lacked in `from`. */
export async function gainedSilencers(repo: Repository, from: string, to: string, paths: string[]): Promise<boolean> {
  const files = await versionsBetween(repo, from, to, (path) => paths.includes(path));
  return (await Promise.all(files.filter(({ path }) => paths.includes(path)).map(silencersIn))).flat().length > 0;
}
