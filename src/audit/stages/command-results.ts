import { isBlind } from '../../journal/results.ts';
import type { Observed } from '../../workspace/results/lists.ts';
import { isFailing } from '../../workspace/results/tests.ts';
import { IS_FLAKY } from '../findings/commands.ts';
import type { Finding } from '../findings/findings.ts';
import { handicapsOf, regressionIn } from '../judge/regression.ts';
import type { Facts } from '../stage.ts';

/** Each criterion has to pass, and each check to be no worse than before. */
export function commandResults({ pairs, changes, rules }: Pick<Facts, 'pairs' | 'changes' | 'rules'>): Finding[] {
  const isFinal = rules.round === undefined;
  return pairs.flatMap((pair) => {
    const { now: result, before } = pair;
    const regression = regressionIn(pair, changes);
    const found = regression ? [regression] : [];
    found.push(...newlyFlaky(result, rules.run?.flags));
    // What was so at the checkpoint was flagged then, and is flagged once more at the end.
    const known = before && !isFinal ? handicapsOf(before) : [];
    found.push(...handicapsOf(result).slice(known.length));
    if (regression || result.outcome === 'pass') return found;

    const tests = result.list.filter(isFailing);
    if (isFinal && isBlind(result)) found.push({ kind: 'verified-nothing', result });
    if (tests.length > 0) found.push({ kind: 'already-failing', result, tests });
    return found;
  });
}

/** Each flaky test is named once a run. */
export function newlyFlaky(result: Observed, raised: string[] = []): Finding[] {
  const told = raised.filter((flag) => flag.includes(IS_FLAKY));
  const { flaky } = result.retried ?? {};
  const titles = flaky?.filter((title) => !told.some((flag) => flag.includes(title))) ?? [];
  return titles.length > 0 || (flaky?.length === 0 && told.length === 0) ? [{ kind: 'flaky', result, titles }] : [];
}
