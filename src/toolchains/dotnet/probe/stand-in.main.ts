import { REPORTS } from '../../probes/report.ts';
import { standIn } from '../../probes/stand-in.ts';
import { usesVsTest } from '../runner.ts';

standIn((args) => {
  const [command = ''] = args;
  const isGiven = (pattern: RegExp) => args.some((word) => pattern.test(word));
  const isTest = command === 'test' && usesVsTest(process.cwd());
  if (!isTest && !/^(build|restore|pack|publish)$/.test(command)) return undefined;
  // There is one folder for all that a run writes, and a script that names it or collects coverage needs it where it is.
  const reports = isTest && !isGiven(/^(-t$|--(list-tests|results-directory|collect))/);
  const added = [
    // MSBuild talks to its other processes over Unix sockets, which the sandbox forbids.
    ...(isGiven(/^[-/]+(m|maxcpucount)\b|\.(dll|exe)$/i) ? [] : ['-m:1']),
    ...(reports ? ['--logger', 'trx', '--results-directory', REPORTS] : []),
  ];
  return { args: args.toSpliced(args.includes('--') ? args.indexOf('--') : args.length, 0, ...added) };
});
