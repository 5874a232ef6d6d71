import { readdirSync, readFileSync } from 'node:fs';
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

export function kill(processes: Running[]): void {
  for (const { pid } of processes) {
    try {
      process.kill(pid, 'SIGKILL');
    } catch {
      // It has ended by itself meanwhile.
    }
  }
}

export const isResidentServer = ({ command }: Running): boolean => command.includes('lh/server.');

/** Codex and its hooks, without the checks and their supervisors, which must clean up by themselves. */
export function codexAndHooks(fixture: Fixture): Running[] {
  return processesOf(fixture).filter(({ command }) =>
    /^(node )?\S*codex(\.js)? (exec|app-server)|lh\/(loop|server)\./.test(command),
  );
}
