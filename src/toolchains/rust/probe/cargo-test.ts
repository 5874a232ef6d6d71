import type { Plan } from '../../probes/stand-in.ts';
import { libtestReader } from './libtest.ts';

const UNREADABLE = /^(-h|--(help|no-run|list|format|message-format)(=.*)?)$/;

export function cargoTest(args: string[]): Plan | undefined {
  const command = args.find((word) => !/^[+-]/.test(word));
  if ((command !== 'test' && command !== 't') || args.some((word) => UNREADABLE.test(word))) return undefined;
  const dashes = args.includes('--') ? args.indexOf('--') : args.length;
  // Quiet output names no test; and one failing target would hide the others.
  const loud = args.filter((word, at) => !/^(-q|--quiet)$/.test(word) && !(word === '--no-fail-fast' && at < dashes));
  return {
    args: loud.toSpliced(loud.indexOf(command) + 1, 0, '--no-fail-fast'),
    env: { CARGO_TERM_QUIET: 'false' },
    reader: libtestReader,
  };
}
