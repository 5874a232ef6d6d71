import { openReport } from '../../probes/report.ts';
import { addArguments, isGiven } from './arguments.ts';
import { HANDOVER, handOver } from './handover.ts';
import { reporterFor } from './vitest-reporter.ts';

export function attachToVitest(): void {
  if (/^(list|bench|init|complete)$/.test(process.argv[2] ?? '') || isGiven(/^(-v|--clearCache)$/)) return;
  handOver(reporterFor(openReport({ waiting: true })));
  if (!isGiven(/^--reporter/)) addArguments('--reporter=default');
  // Vite refuses to read a file under .git, and leaves a data URL to Node.
  addArguments(`--reporter=data:text/javascript,export default globalThis[Symbol.for('${HANDOVER}')]`);
}
