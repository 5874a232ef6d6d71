// Runs as `node -e`, between the kit and a program. Its standard input closes when the kit asks for a stop and also when
// the kit is killed, which no handler could catch. Either way, and when the program ends, it ends the whole group.

import { spawn, spawnSync } from 'node:child_process';
import { openSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { attempt } from './errors.ts';
import { identify } from './liveness.ts';
import { hasProc, treeKiller } from './platform.ts';

export interface Supervision {
  graceMs: number;
  /** A file to be the program's standard input. */
  inputFile?: string;
  /** The program passes a stop on to its children, so only it is asked: they would take a second one for haste. */
  windsDown?: boolean;
  /** Gets the program's id, by which it can be ended if this process is killed too. */
  idFile?: string;
}

const [settings = '', file = '', ...args] = process.argv.slice(1);
const { graceMs, inputFile, windsDown, idFile }: Supervision = JSON.parse(settings);
const killer = treeKiller(process.platform, process.env);
const input = inputFile ? openSync(inputFile, 'r') : 'ignore';
const child = spawn(file, args, { detached: !killer, stdio: [input, 'inherit', 'inherit'], windowsHide: true });
const leader = child.pid as number;
if (idFile) attempt(() => writeFileSync(idFile, JSON.stringify(identify(leader))));
let exitCode: number | undefined;

/** Tells whether any process was there to get it. */
function signal(name: NodeJS.Signals | 0, target = -leader): boolean {
  if (!killer) return attempt(() => process.kill(target, name)) ?? false;
  if (name && child.exitCode === null) spawnSync(killer, ['/T', '/F', '/PID', String(leader)], { windowsHide: true });
  return false;
}

function isInOtherGroup(pid: number): boolean {
  const stat = attempt(() => readFileSync(`/proc/${pid}/stat`, 'latin1')) ?? '';
  const [, , , group, session] = stat
    .slice(stat.lastIndexOf(')') + 1)
    .split(' ')
    .map(Number);
  return session === leader && group !== leader;
}

/**
 * Linux's sandbox is a group of its own, and is tied to its parent's life only once it is set up. So a stop first
 * kills the session's other groups, and holds everything still meanwhile so that none can start behind its back.
 */
function killOtherGroups(): void {
  signal('SIGSTOP');
  const held = new Set<number>();
  for (let size = -1; size < held.size; ) {
    size = held.size;
    for (const pid of readdirSync('/proc').map(Number).filter(Boolean)) {
      if (isInOtherGroup(pid) && signal('SIGSTOP', pid)) held.add(pid);
    }
  }
  for (const pid of held) signal('SIGKILL', pid);
}

function endGroup(): void {
  const isRunning = exitCode === undefined;
  const freezes = hasProc(process.platform) && isRunning && !windsDown;
  if (freezes) killOtherGroups();
  signal('SIGTERM', windsDown && isRunning ? leader : undefined);
  if (freezes) signal('SIGCONT');
  setTimeout(() => {
    signal('SIGKILL');
    setTimeout(() => process.exit(exitCode ?? 137), 500);
  }, graceMs);
}

child.on('error', (error) => {
  console.error(error.message);
  process.exit(127);
});
child.on('exit', (status) => {
  exitCode = status ?? 143;
  const leaveIfAllGone = () => signal(0) || process.exit(exitCode);
  leaveIfAllGone();
  endGroup();
  setInterval(leaveIfAllGone, 20);
});
process.stdin.on('close', endGroup).on('error', endGroup).resume();
process.on('SIGTERM', endGroup);
