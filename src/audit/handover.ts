import type { Handover } from '../journal/results.ts';
import { titleOf } from '../workspace/results/tests.ts';
import type { Pair } from './judge/regression.ts';
import { hasRunTests } from './selection.ts';
import type { Facts } from './stage.ts';

/** What a round leaves for later audits to hold the work to, if it passes. */
export function handoverOf({ tests, adoption, agenda }: Facts): Handover {
  const accepts = tests.replayable.flatMap(({ now: { list: _, ...result } }) =>
    result.kind === 'accept' ? result : [],
  );
  return {
    guarded: guardedIn(tests.pairs),
    superseded: tests.edited.length > 0 ? accepts : null,
    waived: tests.waivers.used(),
    adopted: adoption.checks,
    followed: agenda.followed,
  };
}

/** The ids of the `accept` commands that ran tests which no check runs. */
function guardedIn(pairs: Pair[]): string[] {
  const checks = pairs.filter(({ now }) => now.kind === 'check');
  const covered = new Set(checks.flatMap(({ now }) => now.list.map(titleOf)));
  const isCovered = ({ now }: Pair) =>
    now.tests
      ? now.list.every((test) => covered.has(titleOf(test)))
      : checks.some((check) => check.now.run === now.run);
  return pairs
    .filter((pair) => pair.now.kind === 'accept' && hasRunTests(pair) && !isCovered(pair))
    .map(({ now }) => now.name);
}
