// Starts an agent for one job, confined, and reads what it tells.

import { closeSync, fstatSync, mkdirSync, openSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { refusalsIn } from '../../system/bridge/address.ts';
import { awake } from '../../system/clock.ts';
import { addedVariables, searchPath } from '../../system/environment.ts';
import { InputError } from '../../system/errors.ts';
import { readRange } from '../../system/files.ts';
import { tailLines } from '../../system/line-tail.ts';
import { identify } from '../../system/liveness.ts';
import { openMasked } from '../../system/masked-output.ts';
import { hasPosixShell } from '../../system/platform.ts';
import { supervise } from '../../system/supervised.ts';
import { listSome } from '../../system/text.ts';
import type { Host } from '../host.ts';
import { LAYOUT } from '../layout.ts';
import { agentTitle } from '../worker.ts';
import type { Agent, AgentCommand, AgentOutput, AgentSession, Job, Outcome, ProcessResult, Started } from './agent.ts';
import { lastWords, requireSuccess } from './failures.ts';
import { makeStandIns } from './leftovers.ts';

const CHECK_MS = 120_000;
const MAX_OUTPUT_BYTES = 1024 * 1024;

/** Time for an agent to end its commands, before it is killed. */
export const AGENT_GRACE_MS = 10_000;

/** Holds the process id of the latest agent. */
export const idFileIn = (folder: string): string => join(folder, 'agent-id.json');

/** A program may print without end. */
function tailOf(file: string): string {
  const fd = openSync(file, 'r');
  const { size } = fstatSync(fd);
  const length = Math.min(size, MAX_OUTPUT_BYTES);
  const bytes = readRange(fd, size - length, length);
  closeSync(fd);
  return bytes.toString();
}

export class Headless implements AgentSession {
  private readonly read: ReturnType<NonNullable<Agent['reader']>> | undefined;
  private report: AgentOutput = { tokens: 0 };
  private newLines = (): string[] => [];

  /** Call `clearLeftovers` on the job's folder when it is done. */
  constructor(
    private readonly name: string,
    private readonly agent: Agent,
    private readonly host: Host,
    private readonly job: Job,
    readonly close: () => void,
  ) {
    mkdirSync(job.folder, { recursive: true });
    this.read = agent.reader?.();
    agent.prepare?.(job);
  }

  /** Throws an InputError unless the agent can start. Gives its provider's hosts. */
  async check(): Promise<string[]> {
    const ask = (command: AgentCommand, input = ''): Promise<ProcessResult> => {
      const { child, ended } = this.launch(command, input);
      awake.limit(CHECK_MS).onabort = child.stop;
      return ended;
    };
    if (!this.agent.confinesItself) {
      if (!hasPosixShell(process.platform))
        throw new InputError(`The kit needs WSL to confine ${agentTitle(this.name)} on Windows.`);
      requireSuccess(await ask({ argv: ['true'] }), `No sandbox starts for ${agentTitle(this.name)}`);
    }
    return this.agent.check(this.job, ask);
  }

  get remembers(): boolean {
    return this.report.session !== undefined;
  }

  get transcript(): string | undefined {
    return this.name === this.host.name ? this.report.transcript : undefined;
  }

  progress(): AgentOutput {
    this.report = this.read?.(this.report, this.newLines()) ?? this.report;
    return this.report;
  }

  start(prompt: string): Started {
    const { folder, place, cwd } = this.job;
    for (const dir of [place.root, cwd]) makeStandIns(folder, dir);
    const { child, ended, output } = this.launch(this.agent.command(this.job, prompt, this.report.session), prompt);
    this.report = { ...this.report, lastMessage: undefined, failure: undefined };
    this.newLines = tailLines(output);
    const outcomeOf = ({ exitCode, stdout, stderr }: ProcessResult): Outcome => {
      const report = this.read ? this.progress() : { ...this.report, lastMessage: stdout.trim() };
      if (exitCode === 0) return { ...report, failure: report.lastMessage ? undefined : report.failure };
      const failure = report.failure ?? this.agent.failureIn?.(stderr);
      const refused = refusalsIn(stderr);
      const fix =
        refused.length > 0 &&
        `The sandbox refused it ${listSome(refused)}. If it needs that, name it under \`domains\` in [agents.${this.name}] of ${LAYOUT.settings}`;
      if (failure) return { ...report, failure: fix ? { ...failure, message: `${failure.message}. ${fix}` } : failure };
      const said = [lastWords(stderr.replace(/^\[lh\] .*/gm, '')), fix].filter(Boolean).join('. ');
      return { ...report, crash: `${agentTitle(this.name)} ended with exit code ${exitCode}${said && `: ${said}`}` };
    };
    return { supervisor: identify(child.process.pid ?? process.pid), stop: child.stop, ended: ended.then(outcomeOf) };
  }

  /** The agent's variables apply only inside the sandbox, since they name folders that it can write. */
  private confined(command: AgentCommand): AgentCommand {
    if (this.agent.confinesItself) return command;
    const sandbox = this.host.sandbox(this.job.place.root, this.job.cwd, {
      ...this.job.reach,
      writable: [this.job.state],
    });
    const variables = Object.entries({ ...addedVariables(), ...searchPath(), ...command.env });
    return { argv: sandbox(['/usr/bin/env', ...variables.map((pair) => pair.join('=')), ...command.argv]) };
  }

  private launch(command: AgentCommand, input: string) {
    const { cwd, folder, role } = this.job;
    const file = (kind: string) => join(folder, `${role}.${kind}`);
    const [inputFile, output, log] = [file('prompt'), file('out'), file('log')];
    writeFileSync(inputFile, input);
    const { argv, env } = this.confined(command);
    const [stdout, stderr] = [openMasked(output), openMasked(log)];
    const files = { inputFile, idFile: idFileIn(folder), stdout: stdout.fd as 1, stderr: stderr.fd as 2 };
    const child = supervise(argv, { cwd, env, ...files, windsDown: this.agent.confinesItself }, AGENT_GRACE_MS);
    const ended = child.process.then(({ exitCode = 1 }): ProcessResult => {
      for (const stream of [stdout, stderr]) stream.close();
      return { exitCode, stdout: tailOf(output), stderr: tailOf(log) };
    });
    return { child, ended, output };
  }
}
