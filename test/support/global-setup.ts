import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import type { TestProject } from 'vitest/node';
import { compileProbes } from '../../scripts/probes.mjs';
import { scratchRoot } from './scratch.ts';
import { refuseSkipsInCi } from './skips.ts';

/** Where `.ci/install` leaves the programs that the tests need. */
const INSTALLED = ['tools/bin', 'agents/node_modules/.bin'].map((path) => join(import.meta.dirname, '../../.ci', path));

/** A shim of pyenv's starts some thirty processes before Python. */
function behindPyenv(): string[] {
  const prefix = spawnSync('pyenv', ['prefix'], { encoding: 'utf8' }).stdout?.trim();
  return prefix?.includes('/versions/') ? [join(prefix, 'bin')] : [];
}

export default async function setup({ vitest }: TestProject): Promise<() => void> {
  process.env.PATH = [...INSTALLED.filter(existsSync), ...behindPyenv(), process.env.PATH].join(delimiter);
  // Made here so that the workers share one scratch root, which goes when the whole run ends.
  scratchRoot();
  await compileProbes();
  return () => refuseSkipsInCi(vitest);
}
