// What the two ends of a bridge share. They talk HTTP/2 over two named pipes, which a network namespace does not part,
// with a CONNECT stream for each connection.
import { spawn } from 'node:child_process';
import { constants, openSync } from 'node:fs';
import { Socket } from 'node:net';
import { constants as system } from 'node:os';
import { Duplex } from 'node:stream';

export interface Bridging {
  /** Holds the pipes, until both ends have opened them. */
  folder: string;
  /** What may be reached. */
  rules: string[];
  /** Ports of the loopback that may not, and of which any try is to be told. */
  watched: number[];
}

const [settings = '', ...argv] = process.argv.slice(1);

export const bridging: Bridging = JSON.parse(settings);

export const PIPES = { in: `${bridging.folder}/in`, out: `${bridging.folder}/out` };

export function channel(from: string, to: string): Duplex {
  const open = (path: string, readable: boolean) =>
    new Socket({ fd: openSync(path, constants.O_RDWR | constants.O_NOFOLLOW), readable, writable: !readable });
  return Duplex.from({ readable: open(from, true), writable: open(to, false) });
}

/** A side that breaks off is ended in good order, since HTTP/2 takes many resets for an attack. */
export function pipeBothWays(stream: Duplex, socket: Duplex): void {
  for (const [one, other] of [
    [stream, socket],
    [socket, stream],
  ] as const) {
    one.on('error', () => {}).pipe(other);
    one.on('close', () => other.unpipe().resume().end());
  }
}

/** Starts the program that follows the settings. This process ends with it, and in the same way. */
export function startProgram(env: Record<string, string> = {}): void {
  const [file = '', ...args] = argv;
  const child = spawn(file, args, { stdio: 'inherit', env: { ...process.env, ...env } });
  // The whole group gets the signal, and the program may need the bridge while it winds down.
  process.on('SIGTERM', () => {});
  child.on('exit', (status, signal) => process.exit(status ?? 128 + system.signals[signal ?? 'SIGTERM']));
  child.on('error', (error) => {
    console.error(error.message);
    process.exit(127);
  });
}
