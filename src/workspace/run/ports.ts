// Finds the services on the host's loopback that a command tries and the sandbox keeps from it. No output need show
// that: a test may skip itself without a word. So for one run, a decoy listens on each port that is open on the host.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { readSettings } from '../../config/lh-toml.ts';
import { bridged } from '../../hosts/sandbox.ts';
import type { Command, CommandResult } from '../../journal/results.ts';
import { loopbackPorts } from '../../system/bridge/address.ts';
import { LOWEST_PORT, listeners } from '../../system/bridge/bridge.ts';
import type { Auditor } from '../auditor.ts';
import { runCommand } from './command.ts';

const IN_USE = /^.*(EADDRINUSE|already (in use|used)).*/gim;

async function runAmong(
  auditor: Auditor,
  command: Command,
  decoys: number[],
  allowed: number[],
): Promise<CommandResult> {
  const watched = await runCommand({ ...auditor, sandbox: bridged(auditor.sandbox, [], decoys) }, command);
  const tried = loopbackPorts(watched.refused ?? []);
  const clashes = readFileSync(join(auditor.logs, watched.log), 'utf8').match(IN_USE)?.join('\n');
  if (decoys.length === 0 || (tried.length === 0 && (!clashes || watched.outcome === 'pass'))) return watched;
  // A decoy may have been in the way of a test's own server.
  const others = decoys.filter((port) => !clashes?.includes(String(port)));
  if (others.length < decoys.length) return runAmong(auditor, command, others, allowed);
  const result = await runCommand(auditor, command);
  const passes = ({ tests, outcome }: CommandResult) => tests?.passed ?? Number(outcome === 'pass');
  return tried.length === 0 || passes(result) > passes(watched)
    ? result
    : { ...result, closedPorts: { tried, allowed } };
}

/** Runs a command in the working tree. The result is that of a run which no decoy has touched. */
export function runWatchingPorts(auditor: Auditor, command: Command): Promise<CommandResult> {
  const { ports: allowed = [] } = readSettings(auditor.project.root);
  const open = auditor.sandbox.isPrivate ? [...allowed, ...listeners().map(({ port }) => port)] : [];
  return runAmong(
    auditor,
    command,
    [...new Set(open)].filter((port) => port >= LOWEST_PORT),
    allowed,
  );
}
