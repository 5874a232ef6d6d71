// A `--reporter` takes the place of those in the config, and a program that calls Vitest takes no arguments. So the
// reporter joins the others from inside, wherever the way there is known.
import { join } from 'node:path';
import { attempt } from '../../../system/errors.ts';
import { type OpenReport, openReport } from '../../probes/report.ts';
import { runsNodeTests } from './node-test.ts';
import { HANDOVER, handOver, isGiven, onProcess } from './process.ts';
import { onQuietStart, onStart, type Vitest, type WayIn, wayInto, wayIntoCaller } from './vitest-inside.ts';
import { reporterFor } from './vitest-reporter.ts';

const joined = new Set<Vitest>();

/** `due` is the report of a run that is sure to come. */
function addReporter(vitest: Vitest, due?: OpenReport): void {
  if (joined.has(vitest) || runsNodeTests()) return;
  joined.add(vitest);
  vitest.reporters.push(reporterFor(due ?? openReport({ waiting: true })));
}

/** Vitest listens for rejections as it begins. */
export function awaitVitest(find: () => WayIn | undefined = wayIntoCaller, due?: OpenReport): void {
  let way: WayIn | undefined;
  onProcess('newListener', (event) => {
    if (way || event !== 'unhandledRejection') return;
    way = attempt(find);
    if (way) onStart(way, (vitest) => addReporter(vitest, due)).catch((error) => due?.crash(error));
  });
}

function addReporterArgument(report: OpenReport): void {
  handOver(function Reporter() {
    return reporterFor(report);
  });
  // Vite refuses to read a file under .git, and leaves a data URL to Node.
  const ours = `--reporter=data:text/javascript,export default globalThis[Symbol.for('${HANDOVER}')]`;
  const added = isGiven(/^--reporter/) ? [ours] : ['--reporter=default', ours];
  const dashes = process.argv.indexOf('--');
  process.argv.splice(dashes < 0 ? process.argv.length : dashes, 0, ...added);
}

/** For Vitest's own program. `home` is the folder of its package. */
export function attachToVitest(home: string): void {
  if (/^(list|bench|init|complete|doctor)$/.test(process.argv[2] ?? '')) return;
  if (isGiven(/^(-v|--(clear-?cache|list-?tags|merge-?reports)\b.*)$/i)) return;
  const way = wayInto(join(home, 'dist'));
  const report = openReport({ waiting: true });
  if (way) awaitVitest(() => way, report);
  else addReporterArgument(report);
  if (way?.through === 'reporters') onQuietStart(way, (vitest) => addReporter(vitest, report));
}
