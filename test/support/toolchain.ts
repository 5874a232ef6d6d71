// A project whose policy is what `init` would find in it, with its commands in the real sandbox.
import { detectChecks } from '../../src/toolchains/detect.ts';
import { loadTests } from '../../src/workspace/results/lists.ts';
import { titleOf } from '../../src/workspace/results/tests.ts';
import { Bench, policyFile } from './bench.ts';
import type { Files } from './fixture.ts';

export async function detectedBench(files: Files): Promise<Bench> {
  const bench = await Bench.of(files);
  const checks = detectChecks(bench.repo, bench.repo).map(({ name, run }) => ({ name, run }));
  bench.write({ 'AGENTS.md': policyFile({ checks }) });
  return bench.confine();
}

/** Makes the checkpoint, and gives a "status title" line for each test that its checks ran. */
export async function baseline(bench: Bench): Promise<string[]> {
  const { base, auditor } = await bench.checkpoint();
  const tests = base.checks.flatMap((check) => loadTests(auditor.logs, check));
  return tests.map((test) => `${test.status} ${titleOf(test)}`).sort();
}
