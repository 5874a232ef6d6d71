import { execa, type Options, type ResultPromise } from 'execa';

/**
 * Runs as `node -e`, between us and the program. Its standard input closes when we ask for a stop and also when we
 * are killed, which no handler of ours could catch. Either way, and when the program ends, it ends the whole group.
 */
const SUPERVISOR = `
const { spawn, spawnSync } = require('node:child_process');
const [settings, file, ...args] = process.argv.slice(1);
const { graceMs, inputFile, windsDown } = JSON.parse(settings);
const windows = process.platform === 'win32';
const input = inputFile ? require('node:fs').openSync(inputFile) : 'ignore';
const child = spawn(file, args, { detached: !windows, stdio: [input, 'inherit', 'inherit'], windowsHide: true });
const signal = (name, target = -child.pid) => {
  if (windows) return name && child.exitCode === null && spawnSync('taskkill', ['/T', '/F', '/PID', child.pid]);
  try { return process.kill(target, name); } catch { return false; }
};
let code;
const end = () => {
  signal('SIGTERM', windsDown && code === undefined ? child.pid : undefined);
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
