// No agent of a run gets a program of its own run outside the sandbox.
import { join } from 'node:path';
import { type Answer, combine } from '../../hosts/answer.ts';
import { readConfig, tableOf } from '../../hosts/codex/config-files.ts';
import { SERVER } from '../../hosts/codex/entries.ts';
import { exposureText, pinGit, sessionExposure, setAsideProgram, strayGit } from '../../hosts/codex/exposure.ts';
import { LAYOUT } from '../../hosts/layout.ts';
import type { Project } from '../../journal/project.ts';
import { attempt } from '../../system/errors.ts';
import { beganGuarded, usersFolders } from '../../system/search-path.ts';
import { NOTICE } from '../notices.ts';
import { runnerMode } from './runner-mode.ts';

function serverGuards({ root }: Project): boolean {
  const servers = tableOf(attempt(() => readConfig(join(root, LAYOUT.config)))?.mcp_servers);
  return tableOf(servers[SERVER.name]).command !== 'node';
}

/** What is open that the kit cannot close. `run` starts its Codex on a guarded PATH. */
export function exposure(project: Project): string | undefined {
  if (runnerMode()) return undefined;
  const { root } = project.repo;
  const open =
    sessionExposure(root, usersFolders(), beganGuarded() && serverGuards(project)) ?? pinGit(root, usersFolders());
  return open && exposureText(open).join(' ');
}

/**
 * Follows work in which an agent's code ran. No round starts beside a stray `git`, so one that is there now was planted,
 * and is set aside before another Codex, or the user's shell, finds it.
 */
export async function sweepAfter(project: Project, work: Promise<Answer>): Promise<Answer> {
  await work.catch(() => {});
  const [git, run] = [runnerMode() ? undefined : strayGit(), project.store.latest()];
  if (!git || !run) return work;
  const flag = NOTICE.planted(git, setAsideProgram(git));
  await project.store.record(run.id, { type: 'flagged', flag });
  return combine(await work, { notice: `[lh] Flag: ${flag}` });
}
