import { expect, test } from 'vitest';
import type { Finding } from '../../src/setup/doctor/finding.ts';
import { trial } from '../../src/setup/doctor/trial.ts';
import { awake } from '../../src/system/clock.ts';
import { Bench, policyFile } from '../support/bench.ts';

test("a trial ends at its deadline, and tells that from a check's own time-out", async () => {
  const checks = [{ run: 'sleep 101', timeout: 1 }, 'sleep 102'];
  const bench = await Bench.of({ 'AGENTS.md': policyFile({ checks }) });
  const findings: Finding[] = [];
  const watcher = { starting() {}, found: (finding: Finding) => findings.push(finding) };
  await trial(bench.auditor.project, true, watcher, { deadline: awake.now() + 3000 });
  expect(findings.slice(1).map(({ status, text, mend }) => `${status}: ${text} ${mend}`)).toEqual([
    expect.stringMatching(/^warn: `sleep 101` timed out after 1 s.*--check/),
    expect.stringMatching(/^warn: `sleep 102` was not tried to its end.*doctor.*--check/),
  ]);
});
