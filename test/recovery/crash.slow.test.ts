// The crash benchmark's cases that need no Codex, in small.
import { rmSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { harmsAfter } from '../support/crash/case.ts';
import { expectNoHarm } from '../support/crash/expect.ts';
import { givingUp, rollingBack } from '../support/crash/rollback.ts';
import { underScriptedRun } from '../support/crash/sessions.ts';

const RUN = underScriptedRun(['a']);

describe.skipIf(process.platform !== 'linux')('crashes', () => {
  describe.each(['kill', 'full disk'])('nothing is lost, faked or left running by a %s', (fault) => {
    test.for([
      ['`run`', RUN],
      ['a rollback that is then finished', rollingBack],
      ['a rollback that is then undone', givingUp],
    ])('in %s', ([, scenario], context) => expectNoHarm(scenario, fault, context));
  });

  test('the benchmark would notice a lost file, a lost round and a false PASS', async () => {
    expect(await harmsAfter(RUN, () => {})).toEqual([]);
    const harms = await harmsAfter(RUN, (fixture) => {
      for (const name of ['a', 'mine/ignored.key']) rmSync(fixture.path(name));
      fixture.write({ '.lh-state/verified.md': 'Round 9 — PASS' });
    });
    expect(new Set(harms.map(([kind]) => kind))).toEqual(new Set(['lost file', 'lost round', 'false PASS']));
  });
});
