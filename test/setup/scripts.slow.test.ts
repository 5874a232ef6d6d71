import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loopCommand } from '../../src/hosts/codex/entries.ts';
import { scriptFiles } from '../../src/setup/scripts.ts';
import { Fixture, PACKAGE_ROOT } from '../support/fixture.ts';

test("the hook's script starts beside a package.json that does not parse", async () => {
  const project = new Fixture({ ...scriptFiles(join(PACKAGE_ROOT, 'dist')), 'package.json': '{"name": "a",}' });
  const start = ['sh', '-c', loopCommand()];
  const input = JSON.stringify({ hook_event_name: 'SessionStart' });
  const { stdout, stderr } = await project.exec(start, { input, env: { LH_DISABLE: '1' } });
  expect([stdout, stderr]).toEqual([expect.stringContaining('[lh] Off'), '']);
});
