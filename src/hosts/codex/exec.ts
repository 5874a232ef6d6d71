import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { rmdir } from 'node:fs/promises';
import { join } from 'node:path';
import { tailLines } from '../../system/line-tail.ts';
import { identify, type ProcessId } from '../../system/liveness.ts';
import { openMasked } from '../../system/masked-output.ts';
import { supervise } from '../../system/supervised.ts';
import { clipStart, oneLine } from '../../system/text.ts';
import { codexProgram } from './binary.ts';
import { type ExecOutput, NO_OUTPUT, readExecLine } from './exec-events.ts';
import { type ModelChoice, setting } from './exec-roles.ts';
import { confinementOf } from './exec-sandbox.ts';
import { followThreads, type Threads } from './exec-threads.ts';

/** Time for Codex to run its Interrupt and SessionEnd hooks and end its commands, before it is killed. */
export const EXEC_GRACE_MS = 10_000;

/** The sandbox makes these for each command, and an interrupted Codex leaves them behind. */
export const MOUNT_POINTS = ['.agents', '.aws'];

export interface ExecRequest extends ModelChoice {
  prompt: string;
  cwd: string;
  env: Record<string, string>;
  /** From `overrideRole`. */
  overrides: string[];
  /** Where the prompt and the output are kept, in place of the last turn's. */
  folder: string;
}

/** Holds the process id of the latest agent. */
export const idFileIn = (folder: string): string => join(folder, 'codex-id.json');

export type ExecProgress = ExecOutput & Threads;

export interface Exec {
  /** The process that lives for as long as any of this Codex does. */
  keeper: ProcessId;
  progress(): ExecProgress;
  stop(): void;
  /** `crash`: why Codex ended without finishing or failing its turn. */
  ended: Promise<ExecProgress & { crash?: string }>;
}

export function choiceArguments({ model, effort }: ModelChoice): string[] {
  return [
    // No one is there to ask. With this the model is told so, and no automatic reviewer lets it out of the sandbox.
    ...setting('approval_policy', 'never'),
    ...(model ? [`--model=${model}`] : []),
    ...(effort ? setting('model_reasoning_effort', effort) : []),
  ];
}

function execArguments(request: ExecRequest): string[] {
  return ['exec', '--json', ...confinementOf(request.cwd), ...choiceArguments(request), ...request.overrides, '-'];
}

/** Starts one turn of a new session. Its output goes to files, so that Codex can wind down even if we are gone. */
export function startExec(request: ExecRequest): Exec {
  const { prompt, cwd, env, folder } = request;
  const inputFile = join(folder, 'prompt.txt');
  const [events, log] = [join(folder, 'codex.jsonl'), join(folder, 'codex.log')];
  writeFileSync(inputFile, prompt);
  const absent = MOUNT_POINTS.map((name) => join(cwd, name)).filter((path) => !existsSync(path));
  const [stdout, stderr] = [openMasked(events), openMasked(log)];
  const options = {
    cwd,
    env,
    inputFile,
    idFile: idFileIn(folder),
    windsDown: true,
    stdout: stdout.fd as 1,
    stderr: stderr.fd as 2,
  };
  const child = supervise([codexProgram(), ...execArguments(request)], options, EXEC_GRACE_MS);

  const newLines = tailLines(events);
  let output = NO_OUTPUT;
  let threads: (() => Threads) | undefined;
  function progress(): ExecProgress {
    output = newLines().reduce(readExecLine, output);
    if (output.session) threads ??= followThreads(output.session);
    const seen = threads?.();
    const tokens = Math.max(seen?.tokens ?? 0, output.tokens);
    return { ...output, working: [], failures: [], ...seen, tokens, reachedModel: output.reachedModel || tokens > 0 };
  }

  const ended = child.process.then(async ({ exitCode }) => {
    for (const stream of [stdout, stderr]) stream.close();
    // Only an empty folder can be removed this way.
    await Promise.allSettled(absent.map((path) => rmdir(path)));
    const last = progress();
    if (exitCode === 0 || last.error) return last;
    const said = clipStart(oneLine(readFileSync(log, 'utf8')), 400);
    return { ...last, crash: `Codex ended with exit code ${exitCode}${said && `: ${said}`}` };
  });
  return { keeper: identify(child.process.pid ?? process.pid), progress, stop: child.stop, ended };
}
