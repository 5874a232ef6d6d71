// A sandbox for where Codex's is not to be had: bubblewrap on Linux, and Anthropic's `srt` elsewhere.
import { realpathSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { attempt } from './errors.ts';
import { isWithin } from './paths.ts';
import { socketFilter } from './socket-filter.ts';

/** All else can be read and not written. Where two paths overlap, the deeper one decides. */
export interface Confinement {
  writable: string[];
  readOnly: string[];
  hidden: string[];
  /** Readable, though in a hidden folder. */
  shown: string[];
  /** Without it a command has a loopback of its own, and no Unix socket. */
  network: boolean;
  /** `srt` has neither an open network nor a private loopback. These are what it lets a command reach. */
  domains?: string[];
  loopback?: boolean;
}

/** The argv that starts a program with `data` to read from descriptor 9, so that no file has to be kept for it. */
function withDescriptor(data: Uint8Array, argv: string[]): string[] {
  const octal = [...data].map((byte) => `\\${byte.toString(8)}`).join('');
  return ['/bin/sh', '-c', 'exec 8<&0; printf "$0" | "$@" 9<&0 <&8 8<&-', octal, ...argv];
}

const existing = (paths: string[]): string[] => [
  ...new Set(paths.flatMap((path) => attempt(() => realpathSync.native(path)) ?? [])),
];

function mounts(confinement: Confinement): string[] {
  const [writable, readOnly, hidden, shown] = (['writable', 'readOnly', 'hidden', 'shown'] as const).map((kind) =>
    existing(confinement[kind]),
  ) as [string[], string[], string[], string[]];
  const isBelow = (folders: string[]) => (path: string) => folders.some((top) => top !== path && isWithin(top, path));
  // A mount point cannot be renamed, so no folder on the way to a guarded path can be swapped for another.
  const wayTo = (path: string): string[] =>
    isBelow(writable)(dirname(path)) ? [dirname(path), ...wayTo(dirname(path))] : [];
  const closed = [...readOnly, ...hidden];
  const pinned = closed.flatMap(wayTo).filter((path) => !isBelow(closed)(path));
  const bind = (flag: string) => (path: string) => ({ path, flags: [flag, path, path] });
  const hide = (path: string) => ({
    path,
    flags: statSync(path).isDirectory() ? ['--tmpfs', path] : ['--ro-bind', '/dev/null', path],
  });
  return [
    ...[...new Set([...writable, ...pinned])].map(bind('--bind')),
    ...readOnly
      .filter(isBelow(writable))
      .filter((path) => !isBelow(hidden)(path))
      // It may be a placeholder of another sandbox's, and gone by then.
      .map(bind('--ro-bind-try')),
    ...hidden.map(hide),
    ...shown.filter((path) => isBelow(hidden)(path) && !writable.includes(path)).map(bind('--ro-bind')),
  ]
    .sort((one, other) => one.path.length - other.path.length)
    .flatMap(({ flags }) => flags);
}

function bubblewrap(confinement: Confinement, argv: readonly string[]): string[] {
  const start = [
    ...[
      'bwrap',
      '--new-session',
      '--die-with-parent',
      '--unshare-user',
      '--unshare-pid',
      '--unshare-ipc',
      '--cap-drop',
      'ALL',
    ],
    ...['--ro-bind', '/', '/', '--dev', '/dev', '--proc', '/proc', ...mounts(confinement)],
  ];
  if (confinement.network) return [...start, '--', ...argv];
  return withDescriptor(socketFilter(process.arch), [...start, '--unshare-net', '--seccomp', '9', '--', ...argv]);
}

function sandboxRuntime(
  { writable, readOnly, hidden, shown, domains = [], loopback = false }: Confinement,
  argv: readonly string[],
): string[] {
  const settings = {
    network: { allowedDomains: domains, deniedDomains: [], allowLocalBinding: loopback },
    filesystem: { allowWrite: writable, denyWrite: readOnly, denyRead: hidden, allowRead: shown },
  };
  return withDescriptor(Buffer.from(JSON.stringify(settings)), ['srt', '--settings', '/dev/fd/9', '--', ...argv]);
}

export const confined = (confinement: Confinement, argv: readonly string[], platform = process.platform): string[] =>
  platform === 'linux' ? bubblewrap(confinement, argv) : sandboxRuntime(confinement, argv);

/** The program that `confined` starts, and how to get it. */
export const confiner = (platform = process.platform): { program: string; install: string } =>
  platform === 'linux'
    ? { program: 'bwrap', install: "Install your system's `bubblewrap` package." }
    : { program: 'srt', install: 'Install it with `npm install -g @anthropic-ai/sandbox-runtime`.' };
