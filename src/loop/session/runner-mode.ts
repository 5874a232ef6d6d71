import { mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Project } from '../../project/project.ts';
import { awake } from '../../system/clock.ts';
import { ifPresent } from '../../system/files.ts';
import { identify, isAlive } from '../../system/liveness.ts';

/** The variable by which `run` tells the hooks that a manager is unattended, and whose words its prompt is. */
export const RUNNER_VARIABLE = 'LH_RUNNER';

/**
 * - `task`: the prompt is the user's own request or follow-up.
 * - `resume`: the user asked to go on but said nothing. Their changes are taken in, and a pause is lifted.
 * - `continue`: the next manager of the same `run`.
 */
export type RunnerMode = 'task' | 'resume' | 'continue';

export function runnerMode(): RunnerMode | undefined {
  return (['task', 'resume', 'continue'] as const).find((mode) => mode === process.env[RUNNER_VARIABLE]);
}

export const runnerFolder = (project: Project): string => join(project.repo.privateDir, 'runner');

const markers = (project: Project): string => join(runnerFolder(project), 'hooks');

/** Shows the runner that this command hook is at work, of which Codex tells nothing. */
export function attendRunner(project: Project): void {
  if (!runnerMode()) return;
  const marker = join(markers(project), String(process.pid));
  mkdirSync(markers(project), { recursive: true });
  writeFileSync(marker, '');
  process.on('exit', () => rmSync(marker, { force: true }));
}

/** Whether a hook of the present manager is at work. A hook that was killed leaves its marker, which is swept here. */
export function hookAtWork(project: Project): boolean {
  const pids = ifPresent(() => readdirSync(markers(project))) ?? [];
  const gone = pids.filter((pid) => !isAlive(identify(Number(pid))));
  for (const pid of gone) rmSync(join(markers(project), pid), { force: true });
  return pids.length > gone.length;
}

const HOOK_EXIT_PATIENCE_MS = 5000;

/** A hook takes a moment to follow a Codex that was killed. A marker that outlasts that names some other process. */
export async function hooksEnd(project: Project): Promise<void> {
  const giveUp = awake.now() + HOOK_EXIT_PATIENCE_MS;
  while (hookAtWork(project) && awake.now() < giveUp) await sleep(50);
  rmSync(markers(project), { recursive: true, force: true });
}
