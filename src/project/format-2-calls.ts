// Until journal format 3, each call of `run` had a file of its own. Those files are read as they are.

import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Message, RecordedCall } from '../journal/calls.ts';
import { attempt } from '../system/errors.ts';
import { ifPresent, writeAtomic } from '../system/files.ts';
import { readStored } from '../system/stored-json.ts';
import type { Project } from './project.ts';

interface StoredCall extends Omit<RecordedCall, 'message' | 'waits' | 'seenAt'> {
  /** `after`: the latest run when it was said, and how many follow-ups that had. */
  message: (Message & { after: { run: string | null; followUps: number } }) | null;
  dropped?: true;
}

const fileOf = ({ repo }: Project, name = ''): string => join(repo.privateDir, 'calls', name);

export function format2Calls(project: Project): (RecordedCall & { after: string | null })[] {
  const names = ifPresent(() => readdirSync(fileOf(project)))?.filter((name) => /^\d+\.json$/.test(name));
  if (!names) return [];
  const latest = attempt(() => project.store.latest());
  return names.flatMap((name) => {
    const call = readStored<StoredCall>(fileOf(project, name), ({ runner }) => Boolean(runner));
    if (!call) return [];
    const { run = null, followUps } = call.message?.after ?? {};
    const waits = !call.dropped && run === (latest?.id ?? null) && followUps === (latest?.followUps.length ?? 0);
    return { ...call, waits, after: run, seenAt: statSync(fileOf(project, name)).mtime.toISOString() };
  });
}

export function withdrawFormat2Call(project: Project, call: Pick<RecordedCall, 'n'>): void {
  writeAtomic(fileOf(project, `${call.n}.json`), JSON.stringify({ ...call, dropped: true }));
}
