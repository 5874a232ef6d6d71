// What the hooks have left behind.

import { existsSync, readFileSync, statSync } from 'node:fs';
import { worktreesOf } from '../../git/run-worktrees.ts';
import { faultFile, lastHookFile, parseFault } from '../../project/hook-log.ts';
import type { Project } from '../../project/project.ts';
import { RunStore } from '../../project/store.ts';
import { messageOf } from '../../system/errors.ts';
import { ifPresent } from '../../system/files.ts';
import { clip, count, oneLine } from '../../system/text.ts';
import { type Finding, fail, ok, warn } from '../finding.ts';

/** This checkout's, and those of the worktrees that `run` has made. */
const privateDirs = ({ repo }: Project): string[] => [
  ...new Set([repo.privateDir, ...worktreesOf(repo).map(({ privateDir }) => privateDir)]),
];

export function lastHookFinding(project: Project, hostTitles: string): Finding {
  const fired = privateDirs(project).flatMap((folder) => {
    const file = lastHookFile(folder);
    return ifPresent(() => ({ at: statSync(file).mtime.toISOString(), hook: readFileSync(file, 'utf8') })) ?? [];
  });
  const last = fired.sort((one, other) => one.at.localeCompare(other.at)).at(-1);
  if (last) return ok('pulse', `A hook last fired at ${last.at.replace(/\.\d+/, '')} (${last.hook}).`);
  const hasRun = privateDirs(project).some((folder) => new RunStore(folder).ids().length > 0);
  const lead = hasRun ? 'The runs so far were unattended, and needed no hook.' : 'No hook has fired here yet.';
  return ok('pulse', `${lead} One fires with your first message in ${hostTitles}.`);
}

export function faultsFinding(project: Project): Finding {
  const files = privateDirs(project).map(faultFile).filter(existsSync);
  const faults = files.flatMap((file) => readFileSync(file, 'utf8').split('\n').flatMap(parseFault));
  faults.sort((one, other) => String(one.at).localeCompare(other.at));
  const last = faults.at(-1);
  if (!last) return ok('faults', 'No hook has logged a fault.');
  return warn(
    'faults',
    `Hooks have logged ${count(faults.length, 'fault')}. The last, in ${last.hook} at ${last.at}: ${clip(oneLine(String(last.message)), 400)}`,
    `They are in ${files.join(' and ')}. Delete that once they are dealt with.`,
  );
}

/** Reads every journal through. Only the latest can stop the loop. */
export function journalFindings({ store }: Project): Finding[] {
  const ids = store.ids();
  const damaged = ids.flatMap((id) => {
    try {
      store.history(id);
      return [];
    } catch (error) {
      if (id === ids.at(-1)) return [fail('journal', messageOf(error))];
      return [
        warn(
          'journal',
          `The journal of the earlier run ${id} cannot be read.`,
          `Restore or delete ${store.folder(id)}.`,
        ),
      ];
    }
  });
  if (damaged.length > 0 || ids.length === 0) return damaged;
  return [ok('journal', `The record of ${count(ids.length, 'run')} is whole.`)];
}
