// Reports of runs that exist only in memory, and every view of them.
import { logText } from '../../src/cli/log.ts';
import { statusText } from '../../src/cli/status.ts';
import { historyOf, stepsFrom } from '../../src/journal/history.ts';
import { reportText } from '../../src/pull-request/report.ts';
import { runJson } from '../../src/report/json.ts';
import { reportOf } from '../../src/report/run.ts';
import { summarise } from '../../src/report/summary.ts';
import { runView, usageView } from '../../src/web/server/run-view.ts';

/** Among a run's events: here a call of `run` ended. */
export const callEnding = (why, cause = 'stopped', tokens = 0) => ({ ending: { cause, why }, tokens });

/** Each event comes a second after the one before. */
export function recorded(...given) {
  const timed = given
    .flat(2)
    .map((item, n) => ({ at: new Date(Date.UTC(2026, 0, 1, 0, 0, n)).toISOString(), ...item }));
  const entries = timed.filter(({ type }) => type);
  const history = historyOf(stepsFrom(null, entries));
  const all = timed
    .filter(({ ending }) => ending)
    .map(({ at, ending, tokens }, n, calls) => ({
      ...{ n: n + 1, run: history.run.id, task: null, startedAt: calls[n - 1]?.at ?? timed[0].at, endedAt: at, ending },
      ...{ doing: null, question: null, failure: null, usage: { tokens, seconds: 0 } },
    }));
  return { history, report: reportOf(history, { calls: { all } }) };
}

export const reportAfter = (...given) => recorded(...given).report;

export const viewsOf = (report) => ({
  json: runJson(report),
  status: statusText(report),
  log: logText(report),
  pullRequest: reportText(report),
  summary: summarise(report, report.currentCall?.ending ?? { cause: 'settled', why: '' }),
  page: runView(report),
  usagePage: usageView(report),
});
