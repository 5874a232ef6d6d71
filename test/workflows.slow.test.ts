import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { has } from './support/bench.ts';
import { PACKAGE_ROOT } from './support/fixture.ts';
import { MANUAL_WORKFLOWS } from './support/workflows.ts';

const FOLDER = join(PACKAGE_ROOT, '.github/workflows');
const workflows = readdirSync(FOLDER).map((name) => [name, readFileSync(join(FOLDER, name), 'utf8')]);

function actionlint(workflow) {
  const { status, stdout, stderr } = spawnSync('actionlint', ['-no-color', '-'], { input: workflow, encoding: 'utf8' });
  return { status, said: stdout + stderr };
}

describe.skipIf(!has('actionlint'))('actionlint', () => {
  test.each([...workflows, ...Object.entries(MANUAL_WORKFLOWS)])('accepts %s', (_name, workflow) => {
    expect(actionlint(workflow)).toEqual({ status: 0, said: '' });
  });

  test('refuses a workflow with a misspelt key', () => {
    expect(actionlint(workflows[0][1].replace('runs-on', 'run-on')).said).toContain('run-on');
  });
});
