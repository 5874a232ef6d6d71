import { readdirSync, readFileSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';
import { explain, hideReports, openReport, REPORTS, STARTED } from '../../probes/report.ts';
import { announce, isGiven, NEXT_TEST_FILE } from './process.ts';

interface Mocha {
  prototype: { reporter(...args: unknown[]): unknown };
  Runner: { prototype: NodeJS.EventEmitter };
}

interface Runnable {
  type: string;
  file?: string;
  titlePath?(): string[];
  fullTitle(): string;
}

const STATUSES = new Map<unknown, 'passed' | 'failed' | 'skipped'>([
  ['pass', 'passed'],
  ['fail', 'failed'],
  ['pending', 'skipped'],
]);

/** `home` is the folder of the project's own mocha. */
export function attachToMocha(home: string): void {
  if (isGiven(/^(-V|init|--list-\w+)$/)) return;
  const loaded = require(home);
  const mocha: Mocha = loaded.default ?? loaded;

  // The launcher may hand over to a second process, whose report then takes the place of the launcher's.
  const parents = readdirSync(REPORTS).filter((name) => name.endsWith(`-${process.ppid}.jsonl`));
  for (const path of parents.map((name) => join(REPORTS, name)))
    if (readFileSync(path, 'utf8') === STARTED) unlinkSync(path);
  const results = openReport({ hides: false });
  const { reporter } = mocha.prototype;
  mocha.prototype.reporter = function (...args) {
    hideReports();
    return reporter.apply(this, args);
  };

  const { emit } = mocha.Runner.prototype;
  let running: string | undefined;
  mocha.Runner.prototype.emit = function (event, ...args) {
    const status = STATUSES.get(event);
    if (event === 'end') results.end();
    const file = event === 'suite' || event === 'test' ? (args[0] as Runnable).file : undefined;
    if (file && file !== running) announce(NEXT_TEST_FILE);
    running = file ?? running;
    if (status) {
      const [test, error] = args as [Runnable, unknown];
      const name = test.titlePath?.().join(' > ') ?? test.fullTitle();
      results.add(test.file ?? '', name, test.type === 'hook' ? 'broken' : status, error ? explain(error) : undefined);
    }
    return emit.call(this, event, ...args);
  };
}
