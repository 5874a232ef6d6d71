import { execa, type Options, type ResultPromise } from 'execa';
import { SUPERVISOR } from './compiled.js';
import type { Supervision } from './supervisor.main.ts';

export type SupervisedOptions = Pick<Options, 'cwd' | 'env' | 'stdout' | 'stderr' | 'buffer' | 'maxBuffer'> &
  Omit<Supervision, 'graceMs'>;

export interface Supervised {
  process: ResultPromise;
  /** Asks the whole process group to end, and forces it after the grace period. */
  stop(): void;
}

/** Starts a program whose process group cannot outlive this process. It never rejects: read `exitCode`. */
export function supervise(argv: readonly string[], options: SupervisedOptions, graceMs = 2000): Supervised {
  const { inputFile, windsDown, idFile, ...rest } = options;
  const settings = JSON.stringify({ graceMs, inputFile, windsDown, idFile } satisfies Supervision);
  const child: ResultPromise = execa(process.execPath, ['-e', SUPERVISOR, '--', settings, ...argv], {
    ...rest,
    stdin: 'pipe',
    detached: true,
    reject: false,
  } as Options);
  return { process: child, stop: () => child.stdin?.end() };
}
