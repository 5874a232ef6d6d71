// Which command the hooks are running at this moment. The journal hears of it only when it has ended.
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { attempt } from '../system/errors.ts';
import { identify, isAlive, type ProcessId } from '../system/liveness.ts';
import { readStored } from '../system/stored-json.ts';

export interface RunningCommand {
  run: string;
  /** The name of its log, in the same folder. */
  log: string;
  since: string;
}

const markIn = (logs: string): string => join(logs, 'running.json');

/** Only a watcher needs the mark, so a failure to write it fails nothing. */
export async function whileMarked<T>(logs: string, run: string, log: string, ending: PromiseLike<T>): Promise<T> {
  const mark = { run, log, since: new Date().toISOString(), owner: identify(process.pid) };
  attempt(() => writeFileSync(markIn(logs), JSON.stringify(mark)));
  try {
    return await ending;
  } finally {
    attempt(() => rmSync(markIn(logs)));
  }
}

export function runningCommand(logs: string): RunningCommand | undefined {
  const mark = readStored<RunningCommand & { owner: ProcessId }>(markIn(logs));
  return mark?.owner && isAlive(mark.owner) ? mark : undefined;
}
