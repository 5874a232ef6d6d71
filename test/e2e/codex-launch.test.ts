// The ways in which people start Codex decide whether, and which, hooks run.
import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loopCommand } from '../../src/hosts/codex/entries.ts';
import { kill, processesOf } from '../support/processes.ts';
import { finish, round } from '../support/replies.ts';
import { hang, maker, meanwhile, opening, step, tiny, verdicts } from '../support/tiny.ts';

test.skipIf(process.platform !== 'linux')(
  'Codex started with LH_DISABLE=1, through a link, or in a subdirectory after a kill',
  async () => {
    const project = await tiny({ checks: ['true'] }, { 'app/.keep': '' });

    await project.codex({ env: { LH_DISABLE: '1' }, root: round(opening('off')), children: [maker('off')] });
    expect(project.exists('off')).toBe(true);
    expect(project.exists('.git/lh/last-hook')).toBe(false);
    expect(await project.status()).toBeNull();

    // Codex trusts hooks anew for each link to the repository. `doctor` finds that, and `init` fixes it.
    const link = join(project.dir, 'link');
    symlinkSync(project.repo, link);
    const throughLink = { args: ['-s', 'workspace-write', '-C', link], cwd: '..' };
    await project.codex(throughLink);
    expect((await project.kit(['doctor'])).stdout).toMatch(/through the link .*\/link.*init --trust/s);
    await project.kit(['init', '--yes', '--trust', '--no-trial']);
    const killCodex = meanwhile(async () => {
      expect(await verdicts(project)).toEqual(['running']);
      kill(processesOf(project));
    }, hang);
    await project.codex({ ...throughLink, root: round(opening('app/a')), children: [[killCodex]] });
    expect(await verdicts(project)).toEqual(['interrupted']);

    // A script in the subdirectory that only looks like the kit's is not run.
    project.write({ [`app/${/\.codex[^']+/.exec(loopCommand())[0]}`]: "require('fs').writeFileSync('hijacked', '')" });
    await project.codex({ cwd: 'app', root: [...round(step('a')), ...finish()], children: [maker('a')] });
    expect((await project.status()).status).toBe('complete');
    expect(project.exists('app/hijacked')).toBe(false);

    await project.kit(['uninstall', '--yes']);
    expect(readFileSync(join(project.home, 'config.toml'), 'utf8')).not.toContain('trusted_hash');
  },
);
