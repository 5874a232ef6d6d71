import { lcovFolder } from '../../probes/lcov-folder.ts';
import { expectJunit } from '../../probes/report.ts';
import { type ReportingRun, standIn } from '../../probes/stand-in.ts';

const LEFT_ALONE = /^(-h|--(help|reporter|reporter-outfile)(=.*)?)$/;

function plan(args: string[]): ReportingRun | undefined {
  const at = args.findIndex((word) => !word.startsWith('-'));
  if (args[at] !== 'test' || args.some((word) => LEFT_ALONE.test(word))) return undefined;
  const folder = lcovFolder(args, 'bunfig.toml');
  const coverage = folder ? ['--coverage', '--coverage-reporter=lcov', `--coverage-dir=${folder}`] : [];
  return { args: args.toSpliced(at + 1, 0, '--reporter=junit', `--reporter-outfile=${expectJunit()}`, ...coverage) };
}

standIn(plan, { runsScripts: true });
