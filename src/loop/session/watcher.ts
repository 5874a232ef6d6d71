import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Answer } from '../../hosts/answer.ts';
import type { HookEvent } from '../../hosts/events.ts';
import type { Host } from '../../hosts/host.ts';
import type { Project } from '../../project/project.ts';
import { InputError } from '../../system/errors.ts';
import { ifPresent, writeAtomic } from '../../system/files.ts';
import { notifierOf, startWatcher } from '../notifier.ts';
import { sessionOf } from './session.ts';

/**
 * In a plain session, has each turn that drives a run or settles it watched for the sake of `notify`. The hooks could
 * not do that: none fires when a manager's request fails or the host is killed. `since` is when this hook began.
 */
export async function watchTurn(project: Project, host: Host, event: HookEvent, since: string): Promise<Answer> {
  const run = project.store.latest();
  if (!run || event.agent || !event.turn) return {};
  const isSettledNow = run.status !== 'open' && (run.settledAt ?? '') >= since;
  const drives = run.status === 'open' && (run.turn?.id === event.turn || event.kind === 'prompt');
  const file = join(project.repo.privateDir, 'watched');
  const key = `${run.id} ${event.turn}`;
  if (!(drives || isSettledNow) || ifPresent(() => readFileSync(file, 'utf8')) === key) return {};
  try {
    const notifier = notifierOf(project);
    if (!notifier) return {};
    const { turn } = sessionOf(project, host, event);
    startWatcher(project, notifier, { run: run.id, turn, transcript: event.transcript, since }, 'ignore');
    writeAtomic(file, key);
    return {};
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    writeAtomic(file, key);
    return { notice: `[lh] ${error.message}` };
  }
}
