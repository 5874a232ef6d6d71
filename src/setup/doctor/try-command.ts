// One run of a check outside any round.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { checksReach } from '../../config/lh-toml.ts';
import type { Host } from '../../hosts/host.ts';
import type { Command, CommandResult } from '../../journal/results.ts';
import type { Project } from '../../project/project.ts';
import { awake } from '../../system/clock.ts';
import { ifPresent } from '../../system/files.ts';
import { clip, oneLine } from '../../system/text.ts';
import type { TestCase } from '../../toolchains/formats/report.ts';
import type { Auditor } from '../../workspace/auditor.ts';
import { loadTests } from '../../workspace/results/lists.ts';
import { runCommand } from '../../workspace/run/command.ts';

export interface Tried {
  result: CommandResult;
  tests: TestCase[];
  output: string;
  /** The path of the file that holds `output`. */
  log: string;
  /** It ran out of the trial's time, before its own. */
  cutShort: boolean;
}

export const unloaded = ({ tests }: Tried): TestCase[] => tests.filter(({ status }) => status === 'broken');

export function shortCommand({ result }: Tried): string {
  return `\`${clip(oneLine(result.run), 100)}\``;
}

export function trialSite(project: Project, host: Host): Auditor {
  const sandbox = host.sandbox(project.root, project.root, checksReach(project.root));
  return { project, sandbox, logs: join(project.repo.privateDir, 'doctor'), turn: null };
}

export const endingBy = (command: Command, deadline = Number.POSITIVE_INFINITY): Command => ({
  ...command,
  timeout: Math.min(command.timeout, Math.max(1, Math.ceil((deadline - awake.now()) / 1000))),
});

export async function tryCommand(
  auditor: Auditor,
  command: Command,
  deadline?: number,
  run = runCommand,
): Promise<Tried> {
  return triedOf(auditor, await run(auditor, endingBy(command, deadline)), command.timeout);
}

/** `timeout` is the command's own. */
export function triedOf(auditor: Auditor, result: CommandResult, timeout: number): Tried {
  const log = join(auditor.logs, result.log);
  return {
    result,
    tests: loadTests(auditor.logs, result),
    output: ifPresent(() => readFileSync(log, 'utf8')) ?? '',
    log,
    cutShort: result.outcome === 'timeout' && result.timeout < timeout,
  };
}
