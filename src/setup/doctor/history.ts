// What the hooks have left behind.
import { readFileSync, statSync } from 'node:fs';
import { faultFile, lastHookFile, parseFault } from '../../project/hook-log.ts';
import type { Project } from '../../project/project.ts';
import { messageOf } from '../../system/errors.ts';
import { ifPresent } from '../../system/files.ts';
import { clip, count, oneLine } from '../../system/text.ts';
import { type Finding, fail, ok, warn } from '../finding.ts';

export function lastHookFinding({ repo }: Project, hostTitles: string): Finding {
  const file = lastHookFile(repo.privateDir);
  const at = ifPresent(() => statSync(file).mtime);
  if (!at) return ok('pulse', `No hook has fired here yet. One does with your first message in ${hostTitles}.`);
  return ok('pulse', `A hook last fired at ${at.toISOString().replace(/\.\d+/, '')} (${readFileSync(file, 'utf8')}).`);
}

export function faultsFinding({ repo }: Project): Finding {
  const file = faultFile(repo.privateDir);
  const faults = (ifPresent(() => readFileSync(file, 'utf8')) ?? '').split('\n').flatMap(parseFault);
  const last = faults.at(-1);
  if (!last) return ok('faults', 'No hook has logged a fault.');
  return warn(
    'faults',
    `Hooks have logged ${count(faults.length, 'fault')}. The last, in ${last.hook} at ${last.at}: ${clip(oneLine(String(last.message)), 400)}`,
    `They are in ${file}. Delete it once they are dealt with.`,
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
