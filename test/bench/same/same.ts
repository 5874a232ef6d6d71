// One repository's checks: in a plain shell before `init`, and then under the kit.
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Fixture } from '../../support/fixture.ts';
import { installTarball } from '../../support/package.ts';
import { scratchClone } from '../replay/clone.ts';
import { git } from '../replay/history.ts';
import { installAt, kit } from '../replay/installation.ts';
import { compare, type Side } from './compare.ts';
import { inShell } from './shell.ts';

export interface Plan {
  /** The kit to install. Without one, this checkout's build runs where it is. */
  tarball?: string;
  /** For `init --check`. */
  checks: string[];
  install?: string;
}

const jsonOf = async (project: Fixture, ...args: string[]) => {
  const { stdout, stderr } = await project.kit([...args, '--json'], { timeout: 0 });
  if (!stdout) throw new Error(`\`${args.join(' ')}\` failed:\n${stderr}`);
  return JSON.parse(String(stdout));
};

async function underKit(project: Fixture): Promise<Map<string, Side>> {
  const { results } = await jsonOf(project, 'verify', '--checks-only');
  return new Map(
    results.map(({ run, exitCode, ms, log, outcome }) => {
      const list = project.path(`.git/lh/verify/${log.replace(/\.log$/, '.tests.json')}`);
      const tests = existsSync(list) ? JSON.parse(readFileSync(list, 'utf8')) : undefined;
      return [run, { exitCode, passed: outcome === 'pass', seconds: ms / 1000, tests }];
    }),
  );
}

export async function compareIn(repo: string, { tarball, checks: given, install }: Plan) {
  const temporary = mkdtempSync(join(tmpdir(), 'lh-same-'));
  try {
    const head = git(repo, ['rev-parse', 'HEAD']).trim();
    const project = scratchClone(repo, head, temporary, install);
    if (tarball) await installTarball(project, tarball);
    const { all } = await installAt(project, head, given, ['--no-trial']);
    await kit(project, 'uninstall', '--yes', '--purge');
    const shells = [];
    for (const run of all) shells.push({ run, shell: await inShell(project, run) });

    await installAt(project, head, given, ['--no-trial']);
    const kits = await underKit(project);
    const checks = shells.map(({ run, shell }) => ({
      run,
      shell,
      kit: kits.get(run),
      ...compare(shell, kits.get(run)),
    }));
    const differs = checks.some(({ differences }) => differences.length > 0);
    const findings = differs ? (await jsonOf(project, 'doctor', '--unconfined')).findings : [];
    const named = findings.filter(({ status }) => status !== 'ok').map(({ text, mend }) => `${text}\n${mend ?? ''}`);
    return { clone: project.repo, checks, named };
  } finally {
    rmSync(temporary, { recursive: true, force: true, maxRetries: 3 });
  }
}
