import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expectJunit, REPORTS } from '../../probes/report.ts';
import { type ReportingRun, standIn } from '../../probes/stand-in.ts';

const BUILT = join(REPORTS, 'cmake-built');
const LEFT_ALONE =
  /^(-[NhSDTM]$|--(version|help|show-only|print-labels|list-presets|output-junit|script|dashboard|test-action|build-and-test|workflow))/;

const valueAfter = (args: string[], flag: string): string | undefined =>
  args.includes(flag) ? args[args.indexOf(flag) + 1] : undefined;

/** CMake keeps an option's old default, and the list of tests after `enable_testing` has gone. Compiled files may stay. */
function cmake(args: string[]): undefined {
  const [folder, kept] = [valueAfter(args, '-B'), process.env.LH_BUILD];
  if (kept && folder?.startsWith(kept)) {
    for (const name of ['CMakeCache.txt', 'CTestTestfile.cmake']) rmSync(join(folder, name), { force: true });
  }
  if (args[0] === '--build') writeFileSync(BUILT, '');
}

/** CTest builds nothing, so by itself it would test the code of some earlier day. */
function buildFirst(folder: string, args: string[]): void {
  const config = valueAfter(args, '-C') ?? valueAfter(args, '--build-config');
  const { status } = spawnSync('cmake', ['--build', folder, ...(config ? ['--config', config] : [])], {
    stdio: 'inherit',
  });
  if (status !== 0) process.exit(status ?? 1);
}

function ctest(args: string[]): ReportingRun | undefined {
  if (args.some((word) => LEFT_ALONE.test(word))) return undefined;
  const folder = valueAfter(args, '--test-dir') ?? '.';
  const path = join(folder, 'CMakeCache.txt');
  const cache = existsSync(path) ? readFileSync(path, 'utf8') : '';
  if (cache && !existsSync(BUILT)) buildFirst(folder, args);
  const [major = 0, minor = 0] = ['MAJOR', 'MINOR'].map((part) =>
    Number(cache.match(`CMAKE_CACHE_${part}_VERSION:\\w+=(\\d+)`)?.[1]),
  );
  // The report came with CMake 3.21.
  if (major === 3 && minor < 21) return undefined;
  return { args: ['--output-junit', expectJunit(), ...args] };
}

standIn((args, program) => (program === 'ctest' ? ctest(args) : cmake(args)), { runsScripts: true });
