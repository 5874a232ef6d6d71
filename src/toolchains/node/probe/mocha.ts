import { join } from 'node:path';
import { openReport, type Results } from '../../probes/report.ts';
import { isGiven } from './arguments.ts';
import { explain } from './explain.ts';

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
  const mocha: Mocha = require(home);

  // The launcher may hand over to a second process, so the report opens only where the tests are loaded.
  let results: Results | undefined;
  const { reporter } = mocha.prototype;
  mocha.prototype.reporter = function (...args) {
    results ??= openReport();
    return reporter.apply(this, args);
  };
  process.on('exit', () => {
    if (require.cache[join(home, 'lib/cli/run.js')]) results ??= openReport();
  });

  const { emit } = mocha.Runner.prototype;
  mocha.Runner.prototype.emit = function (event, ...args) {
    const status = STATUSES.get(event);
    if (event === 'end') results?.end();
    if (status) {
      const [test, error] = args as [Runnable, unknown];
      const name = test.titlePath?.().join(' > ') ?? test.fullTitle();
      results?.add(test.file ?? '', name, test.type === 'hook' ? 'broken' : status, error ? explain(error) : undefined);
    }
    return emit.call(this, event, ...args);
  };
}
