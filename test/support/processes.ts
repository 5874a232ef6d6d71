import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Fixture } from './fixture.ts';

export interface Running {
  pid: number;
  command: string;
}

/** The live processes that descend from this fixture, known by its scratch home in their environment. Linux only. */
export function processesOf({ home }: Fixture): Running[] {
  return readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .flatMap((pid) => {
      try {
        if (!readFileSync(`/proc/${pid}/environ`, 'utf8').split('\0').includes(`HOME=${home}`)) return [];
        return [{ pid: Number(pid), command: readFileSync(`/proc/${pid}/cmdline`, 'utf8').replaceAll('\0', ' ') }];
      } catch {
        return [];
      }
    });
}

export function kill(processes: Running[], signal = 'SIGKILL'): void {
  for (const { pid } of processes) {
    try {
      process.kill(pid, signal);
    } catch {
      // It has ended by itself meanwhile.
    }
  }
}

/** Stops all of a fixture's processes for this long, as a closed lid does. Says whether there were any. */
export async function sleepFor(fixture: Fixture, ms: number): Promise<boolean> {
  const stopped: Running[] = [];
  const unstopped = () => processesOf(fixture).filter(({ pid }) => !stopped.some((each) => each.pid === pid));
  // Again and again, since one may start another between the listing and the signal.
  for (let found = unstopped(); found.length > 0; found = unstopped()) {
    kill(found, 'SIGSTOP');
    stopped.push(...found);
  }
  if (stopped.length > 0) await sleep(ms);
  kill(stopped, 'SIGCONT');
  return stopped.length > 0;
}

export const isResidentServer = ({ command }: Running): boolean => command.includes('lh/server.');

/** Codex and its hooks, without the checks and their supervisors, which must clean up by themselves. */
export function codexAndHooks(fixture: Fixture): Running[] {
  return processesOf(fixture).filter(({ command }) =>
    /^(node )?\S*codex(\.js)? (exec|app-server)|lh\/(loop|server)\./.test(command),
  );
}
