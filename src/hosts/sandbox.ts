import { withBridge } from '../system/bridge/bridge.ts';

export interface Sandbox {
  /** Turns a program's argv into the argv that runs it confined, and unable to write in the folders `readOnly`. */
  (argv: readonly string[], readOnly?: string[]): string[];
  /** A stricter one, for where this one does not start. */
  fallback?: Sandbox;
  /** Its commands have a loopback that is not the host's. */
  isPrivate?: boolean;
}

/** What a confined command gets besides its folder and the temporary one. */
export interface Reach {
  network: boolean;
  writable?: string[];
  /** Without the network: the hosts, and the ports of the host's loopback, that it reaches all the same. */
  hosts?: string[];
  /** On a system with no private loopback: it has the host's, with every service there. */
  loopback?: boolean;
}

/** Lets commands reach what `rules` name. If they try a port that is `watched`, standard error tells of it. */
export function bridged(sandbox: Sandbox, rules: string[] = [], watched: number[] = []): Sandbox {
  if (!sandbox.isPrivate || rules.length + watched.length === 0) return sandbox;
  const confine: Sandbox = (argv, readOnly) =>
    withBridge({ rules, watched }, (inside) => sandbox(inside, readOnly), argv);
  return Object.assign(confine, sandbox);
}

export const UNCONFINED: Sandbox = (argv) => [...argv];
