// Moved. This file goes once nothing imports it.
import type { History } from '../journal/history.ts';
import { runJson } from './json.ts';
import { reportOf as fullReportOf } from './run.ts';

export type { RoundJson as RoundReport, RunJson as RunReport } from './json.ts';
export const reportOf = (history: History) => runJson(fullReportOf(history));
