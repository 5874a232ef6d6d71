import { join } from 'node:path';
import { attempt } from '../../../system/errors.ts';
import { openReport } from '../../probes/report.ts';
import { runsNodeTests } from './node-test.ts';
import { handOver } from './process.ts';

interface Configs {
  globalConfig: { reporters?: unknown[] };
}

function withReporter(read: Configs): Configs {
  const reporters = [...(read.globalConfig.reporters ?? [['default', {}]]), [join(__dirname, 'jest-reporter.cjs'), {}]];
  return { ...read, globalConfig: { ...read.globalConfig, reporters } };
}

/** Every run reads its config through this function, whether Jest's own program started it or another's. */
function joinConfigured(core: string): void {
  const config = require('node:module').createRequire(join(core, '_'))('jest-config');
  const { readConfigs } = config;
  function reported(options: Record<string, unknown>, ...rest: unknown[]) {
    if (runsNodeTests() || options.listTests || options.showConfig || options.clearCache)
      return readConfigs(options, ...rest);
    handOver(openReport({ waiting: true }));
    const cache = process.env.LH_PROBE_CACHE;
    const cacheDirectory = options.cacheDirectory ?? (cache && join(cache, 'jest'));
    const read = readConfigs({ ...options, cacheDirectory }, ...rest);
    // Jest 24 does not wait for it.
    return read.then ? read.then(withReporter) : withReporter(read);
  }
  Object.defineProperty(config, 'readConfigs', { value: reported });
}

/** Node asks for a folder's search paths just before it runs a module there. Unlike `require`, that is in no stack. */
export function awaitJest(): void {
  const Module = require('node:module');
  const { _nodeModulePaths } = Module;
  let found = false;
  Module._nodeModulePaths = (folder: string) => {
    if (!found && /[\\/]@jest[\\/]core[\\/]build$/.test(folder)) {
      found = true;
      attempt(() => joinConfigured(folder));
    }
    return _nodeModulePaths.call(Module, folder);
  };
}
