import { identityOf } from '../../run/results.ts';
import { programsOf } from '../../toolchains/lookup.ts';
import type { Pair } from '../judge/regression.ts';
import { hasRun, titleOf } from '../test-list.ts';

const LAUNCHERS = programsOf('launchers').join('|');
const LINTERS = programsOf('linters').join('|');

const READS_ONLY = [
  /^(test|\[+|grep|rg|diff|cmp|cat|ls|wc|head|tail|echo|true|cd|git|jq|sed|awk|find)( |$)/,
  new RegExp(
    String.raw`^((${LAUNCHERS}|run|exec|-\S+) )*(\S*/)?(${LINTERS}|\S*lint\S*|type-?check|check[:-](types|format)|fmt\S*|format\S*|build)( |$)`,
  ),
];

/** Linters and the like judge how the earlier tests were written, which says nothing of the new code's behaviour. */
export function runsNoTests(run: string): boolean {
  const commands = run.replace(/"[^"]*"|'[^']*'|\d>&\d/g, '_').split(/[;&|\n]+/);
  return commands
    .map((command) => command.replace(/^[\s!(]+/, '').trim())
    .every((command) => command === '' || READS_ONLY.some((pattern) => pattern.test(command)));
}

/** The commands that can tell something about the earlier tests, with none that repeats another's tests. */
export function worthReplaying(pairs: Pair[], added: string[]): Pair[] {
  const seen = new Set<string>();
  const checksFirst = pairs.toSorted(
    (first, second) => Number(second.now.kind === 'check') - Number(first.now.kind === 'check'),
  );
  return checksFirst.filter(({ now, before }) => {
    if (before?.gap === 'no-tests') return false;
    const tells = now.tests
      ? now.list.some((test) => hasRun(test) && (now.kind === 'check' || !added.includes(test.file)))
      : now.outcome === 'pass' && !runsNoTests(now.run) && !added.some((path) => now.run.includes(path));
    const covers = now.tests ? now.list.map(titleOf) : [identityOf(now)];
    if (!tells || (now.kind !== 'check' && covers.every((title) => seen.has(title)))) return false;
    for (const title of covers) seen.add(title);
    return true;
  });
}
