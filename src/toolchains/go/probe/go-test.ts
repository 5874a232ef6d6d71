import type { Plan } from '../../probes/stand-in.ts';
import { eventReader } from './events.ts';

const RUNS_NO_TESTS = /^--?(c|n|h|help|list|bench|fuzz)(=|$)/;

export function goTest(args: string[]): Plan | undefined {
  const at = args[0] === '-C' ? 2 : 0;
  if (args[at] !== 'test' || args.some((word) => RUNS_NO_TESTS.test(word))) return undefined;
  const wantsJson = args.some((word) => /^--?json/.test(word));
  return {
    // Without -count, go answers from its cache.
    args: args.toSpliced(at + 1, 0, '-json', '-count=1'),
    reader: (results, print) => eventReader(results, print, wantsJson),
  };
}
