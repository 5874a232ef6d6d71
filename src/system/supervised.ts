import { execa, type Options, type ResultPromise } from 'execa';

/**
 * Runs as `node -e`, between us and the program. Its standard input closes when we ask for a stop and also when we
 * are killed, which no handler of ours could catch. Either way, and when the program ends, it ends the whole group.
 *
 * Linux's sandbox is a group of its own, and is tied to its parent's life only once it is set up. So a stop first
 * kills the session's other groups, and holds everything still meanwhile so that none can start behind its back.
 */
const SUPERVISOR = `
const { spawn, spawnSync } = require('node:child_process');
const fs = require('node:fs');
const [settings, file, ...args] = process.argv.slice(1);
const { graceMs, inputFile, windsDown } = JSON.parse(settings);
const windows = process.platform === 'win32';
const input = inputFile ? fs.openSync(inputFile) : 'ignore';
const child = spawn(file, args, { detached: !windows, stdio: [input, 'inherit', 'inherit'], windowsHide: true });
const signal = (name, target = -child.pid) => {
  if (windows) return name && child.exitCode === null && spawnSync('taskkill', ['/T', '/F', '/PID', child.pid]);
  try { return process.kill(target, name); } catch { return false; }
};
const placeOf = (pid) => {
  try { return fs.readFileSync('/proc/' + pid + '/stat', 'latin1').split(')').pop().split(' ').slice(3, 5).map(Number); } catch { return []; }
};
const killOtherGroups = () => {
  signal('SIGSTOP');
  const held = new Set();
  for (let size = -1; size < held.size; ) {
    size = held.size;
    for (const pid of fs.readdirSync('/proc').map(Number).filter(Boolean)) {
      const [group, session] = placeOf(pid);
      if (session === child.pid && group !== child.pid && signal('SIGSTOP', pid)) held.add(pid);
    }
  }
  for (const pid of held) signal('SIGKILL', pid);
};
let code;
const end = () => {
  const freezes = process.platform === 'linux' && code === undefined && !windsDown;
  if (freezes) killOtherGroups();
  signal('SIGTERM', windsDown && code === undefined ? child.pid : undefined);
  if (freezes) signal('SIGCONT');
  setTimeout(() => { signal('SIGKILL'); setTimeout(() => process.exit(code ?? 137), 500); }, graceMs);
};
child.on('error', (error) => { console.error(error.message); process.exit(127); });
child.on('exit', (status) => {
  code = status ?? 143;
  const leave = () => signal(0) || process.exit(code);
  leave();
  end();
  setInterval(leave, 20);
});
process.stdin.on('close', end).on('error', end).resume();
process.on('SIGTERM', end);
`;

export interface SupervisedOptions extends Pick<Options, 'cwd' | 'env' | 'stdout' | 'stderr' | 'buffer' | 'maxBuffer'> {
  /** A file to be the program's standard input. */
  inputFile?: string;
  /** The program passes a stop on to its children, so only it is asked: they would take a second one for haste. */
  windsDown?: boolean;
}

export interface Supervised {
  process: ResultPromise;
  /** Asks the whole process group to end, and forces it after the grace period. */
  stop(): void;
}

/** Starts a program whose process group cannot outlive this process. It never rejects: read `exitCode`. */
export function supervise(argv: readonly string[], options: SupervisedOptions, graceMs = 2000): Supervised {
  const { inputFile, windsDown, ...rest } = options;
  const settings = JSON.stringify({ graceMs, inputFile, windsDown });
  const child: ResultPromise = execa(process.execPath, ['-e', SUPERVISOR, '--', settings, ...argv], {
    ...rest,
    stdin: 'pipe',
    detached: true,
    reject: false,
  } as Options);
  return { process: child, stop: () => child.stdin?.end() };
}
