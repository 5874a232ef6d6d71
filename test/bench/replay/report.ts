// The replay's rows and totals.
import { describeNewCode } from '../../../src/report/new-code.ts';
import { median, printTable } from '../table.ts';
import { CLASSES, type Class } from './classes.ts';
import type { Truth } from './oracle.ts';
import type { Replay, Row } from './replay.ts';

const clip = (text: string, limit: number) => {
  const line = text.replace(/\p{Cc}+/gu, ' ');
  return line.length > limit ? `${line.slice(0, limit - 1)}…` : line;
};

function findingOf({ red, alreadyRed, earlierTests }: Truth): string {
  const checks = red.length > 0 ? 'red' : alreadyRed.length > 0 ? 'still red' : 'green';
  return `${checks}, earlier tests ${earlierTests}`;
}

export function printRow({ id, subject, rounds, truth, class: name }: Row): void {
  const first = rounds[0] as Row['rounds'][number];
  const head = `${id.slice(0, 8)}  ${clip(subject, 44).padEnd(44)}`;
  const verdicts = rounds.map(({ verdict }) => verdict.toUpperCase()).join(', ');
  console.log(
    `${head}  ${verdicts.padEnd(10)} ${first.seconds.toFixed(1).padStart(6)} s  ${name} (${findingOf(truth)})`,
  );
  for (const reason of new Set(rounds.flatMap(({ reasons }) => reasons)))
    console.log(`          Reason: ${clip(reason, 200)}`);
  const held = describeNewCode({ coverage: first.coverage ?? undefined, mutants: first.mutants });
  if (held) console.log(`          ${held}`);
  for (const flag of first.flags) console.log(`          Flag: ${clip(flag, 200)}`);
}

export function totalsOf({ commits, runs }: Replay) {
  const firsts = commits.flatMap(({ rounds }) => rounds.slice(0, 1));
  const passes = firsts.filter(({ verdict }) => verdict === 'pass');
  const classes = CLASSES.map((name) => [name, commits.filter((row) => row.class === name).length]);
  // A commit that passed only with waivers has its figures in the round that did.
  const measured = commits.flatMap(({ rounds }) => rounds.slice(-1)).filter(({ verdict }) => verdict === 'pass');
  const sum = (of: (round: Row['rounds'][number]) => number | undefined) =>
    measured.reduce((all, round) => all + (of(round) ?? 0), 0);
  const mutated = measured.flatMap(({ auditSeconds }) => (auditSeconds?.mutants ? auditSeconds : []));
  return {
    statements: sum(({ coverage }) => coverage?.statements),
    statementsRun: sum(({ coverage }) => coverage?.run),
    mutantsCaught: sum(({ mutants }) => mutants?.caught),
    mutantsMissed: sum(({ mutants }) => mutants?.missed.length),
    untested: measured.filter(({ flags }) => flags.some((flag) => flag.startsWith('no test runs'))).length,
    mutantSeconds: median(mutated.map(({ mutants }) => mutants)),
    checkSeconds: median(mutated.map(({ checks }) => checks)),
    commits: commits.length,
    classes: Object.fromEntries(classes) as Record<Class, number>,
    passes: passes.length,
    flaggedPasses: passes.filter(({ flags }) => flags.length > 0).length,
    offeredWaivers: firsts.filter(({ offered }) => offered.length > 0).length,
    passedWithWaivers: commits.filter(({ rounds }) => rounds.length > 1 && rounds.at(-1)?.verdict === 'pass').length,
    finalAudits: runs.filter(({ final }) => final).length,
    completeRuns: runs.filter(({ final }) => final?.complete).length,
    medianSeconds: median(firsts.map(({ seconds }) => seconds)),
  };
}

export function printTotals(result: Replay): void {
  console.log();
  for (const { baseline, passes, pauses, final } of result.runs) {
    const outcome = final
      ? `${final.complete ? 'complete' : 'NOT complete'} after ${final.seconds.toFixed(1)} s`
      : 'no final audit';
    console.log(`Run from ${baseline.slice(0, 8)}: ${passes} passed, ${outcome}`);
    if (final?.askedTwice)
      console.log('          It stayed open after its review, so the manager said `stop: done` again.');
    for (const pause of pauses) console.log(`          Pause: ${clip(pause, 200)}`);
    for (const failure of final?.failures ?? []) console.log(`          Reason: ${clip(failure, 400)}`);
  }
  const totals = totalsOf(result);
  const share = (part: number, whole: number) =>
    `${part} of ${whole}${whole > 0 ? ` (${((100 * part) / whole).toFixed(1)}%)` : ''}`;
  console.log();
  printTable(
    ['Figure', 'Measured'],
    [
      ...CLASSES.map((name) => [name, share(totals.classes[name], totals.commits)]),
      ['Passes with a flag', share(totals.flaggedPasses, totals.passes)],
      ['FAILs that passed with the waivers on offer', share(totals.passedWithWaivers, totals.offeredWaivers)],
      ['Runs that completed', share(totals.completeRuns, totals.finalAudits)],
      ['Changed statements that tests run', share(totals.statementsRun, totals.statements)],
      ['Mutants caught', share(totals.mutantsCaught, totals.mutantsCaught + totals.mutantsMissed)],
      ['Commits flagged for code that no test runs', share(totals.untested, totals.commits)],
      [
        'Median time of mutants, beside the checks',
        `${totals.mutantSeconds?.toFixed(1)} s, ${totals.checkSeconds?.toFixed(1)} s`,
      ],
      ['Median round', `${totals.medianSeconds.toFixed(1)} s`],
    ],
  );
}
