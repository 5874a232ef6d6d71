// The crash benchmark's cases that need the real Codex, in small. Sleep has tests of its own, which choose their moments.
import { describe, test } from 'vitest';
import { expectNoHarm } from '../support/crash/expect.ts';
import { inCodex } from '../support/crash/sessions.ts';
import { installing, purging, uninstalling, upgrading } from '../support/crash/setup.ts';

const SESSION = inCodex(['a']);

describe.skipIf(process.platform !== 'linux').each(['kill', 'full disk'])(
  'nothing is lost, faked or left running by a %s',
  (fault) => {
    test('in a session', (context) => expectNoHarm(SESSION, fault, context), 600_000);

    // These ask Codex about its trust in the hooks, and start no session.
    test.for([
      ['`init`', installing],
      ['an upgrade', upgrading],
      ['`uninstall`', uninstalling],
      ['a purge', purging],
    ])('in %s', ([, scenario], context) => expectNoHarm(scenario, fault, context));
  },
);
