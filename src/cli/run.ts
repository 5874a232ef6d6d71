import { spawn } from 'node:child_process';
import { type Command, InvalidArgumentError } from 'commander';
import { AGENTS } from '../hosts/worker.ts';
import { findProject } from '../project/project.ts';
import { drive, requireInstalled, type Surroundings } from '../runner/drive.ts';
import { waitUntil } from '../runner/manage.ts';
import type { Limits } from '../runner/next-action.ts';
import { startCallWatcher } from '../runner/notify.ts';
import { LIMIT_VALUES, type ValueRule } from '../runner/option-values.ts';
import { requirePlanFile } from '../runner/plan.ts';
import { type Choices, type HookCheck, requireRoles } from '../runner/roles.ts';
import { readTask } from '../runner/task.ts';
import { openWorktree } from '../runner/worktree/enter.ts';
import { enterWorktree } from '../runner/worktree/environment.ts';
import { scriptsFinding } from '../setup/doctor/files.ts';
import { hookProblem } from '../setup/hosts.ts';
import { EFFORTS, MODEL_NAME } from '../setup/roles.ts';
import { InputError } from '../system/errors.ts';
import { wakeLock } from '../system/platform.ts';
import { DIST } from '../system/self.ts';
import { printProgress, printProgressJson } from './run-output.ts';
import { EXIT } from './terminal.ts';

interface RunOptions extends Limits {
  task?: string;
  plan?: string;
  resume?: boolean;
  done?: string[];
  worktree?: string;
  json?: boolean;
  agent?: string;
  executorAgent?: string;
  reviewerAgent?: string;
  model?: string;
  effort?: string;
  executorModel?: string;
  executorEffort?: string;
  reviewerModel?: string;
  reviewerEffort?: string;
}

function matching({ pattern, expected }: ValueRule): (value: string) => string {
  return (value) => {
    if (!pattern.test(value)) throw new InvalidArgumentError(`Give ${expected}.`);
    return value;
  };
}

const numeric = (rule: ValueRule) => (value: string) => Number(matching(rule)(value));
const whole = numeric(LIMIT_VALUES.rounds);
const positive = numeric(LIMIT_VALUES.time);
const zeroOrMore = numeric({ pattern: /^\d+$/, expected: 'a whole number' });
const model = matching({ pattern: MODEL_NAME, expected: "a model's name" });
const effort = matching({ pattern: new RegExp(`^(${EFFORTS.join('|')})$`), expected: `one of ${EFFORTS.join(', ')}` });

function tokens(value: string): number {
  matching(LIMIT_VALUES.tokens)(value);
  return Math.ceil(Number(value.replace(/k/i, 'e3').replace(/m/i, 'e6')));
}

function oneMore(value: string, earlier: string[] = []): string[] {
  const command = value.replace(/\r\n?/g, '\n').trim();
  if (!command || command.startsWith('--')) throw new InvalidArgumentError('Give a command, such as "npm test".');
  return [...earlier, command];
}

/** A repeat changes nothing: under `npx` one Ctrl-C arrives twice, and an agent is forced anyway if it ignores the first. */
function interruption(): AbortSignal {
  const controller = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => controller.abort());
  // Hours of work do not end because whoever read the output has gone.
  process.stdout.on('error', () => {});
  return controller.signal;
}

/** The project's own scripts give the ledger and the checks on edit, and those of another version may give neither. */
const checkHooks: HookCheck = async (project, host) => {
  const problem = await hookProblem(project, host);
  if (problem) return { problem };
  const { status, text, fix } = await scriptsFinding(project, DIST, host);
  return status === 'ok' ? {} : { warning: `${text} ${fix}` };
};

const REAL: Surroundings = {
  requireRoles: (project, choices) => requireRoles(project, choices, checkHooks),
  startCallWatcher,
  waitUntil,
  interruption,
};

async function run(options: RunOptions, command: Command, around: Surroundings): Promise<void> {
  const { resume = false } = options;
  if (
    (options.task === undefined && options.plan === undefined && !resume) ||
    command.options.some(({ long }) => long === options.task || long === options.plan)
  ) {
    throw new InputError(
      'Say what to do: --task TEXT, --task @FILE or --plan FILE starts a run, and --resume goes on with one.',
    );
  }
  const task = options.task === undefined ? undefined : await readTask(options.task, process.cwd());
  const models: Choices = {
    manager: { agent: options.agent, model: options.model, effort: options.effort },
    executor: { agent: options.executorAgent, model: options.executorModel, effort: options.executorEffort },
    reviewer: { agent: options.reviewerAgent, model: options.reviewerModel, effort: options.reviewerEffort },
  };
  const here = await findProject(process.cwd());
  const plan = options.plan === undefined ? undefined : await requirePlanFile(here, options.plan, resume);
  const requireReady = () => {
    requireInstalled(here);
    return around.requireRoles(here, models);
  };
  const { project, remarks } =
    options.worktree === undefined
      ? { project: here, remarks: [] }
      : await openWorktree(here, options.worktree, resume, requireReady);
  await enterWorktree(project);
  const lock = wakeLock(process.platform, process.pid);
  if (lock)
    spawn(...lock, { stdio: 'ignore' })
      .on('error', () => {})
      .unref();
  const listener = options.json ? printProgressJson : printProgress;
  const order = { task, plan, resume, done: options.done, models, remarks, limits: options };
  const complete = await drive(project, order, around, listener);
  process.exitCode = complete ? EXIT.ok : EXIT.failed;
}

export function addRun(program: Command, around = REAL): void {
  program
    .command('run')
    .description('work on a task unattended, with a fresh manager for each round')
    .option(
      '--task <text>',
      "the task, @FILE, or @- for others' text on standard input; with --resume, an answer or a follow-up",
    )
    .option('--plan <file>', 'a Markdown checklist, as the task or beside it')
    .option('--resume', 'go on with the latest run')
    .option('--done <command>', 'must pass for the run to complete, whatever the manager plans; repeatable', oneMore)
    .option(
      '--worktree <name>',
      'work in a linked worktree, and commit each passed round to the branch of that name, new or not',
    )
    .option('--json', 'print one JSON object a line')
    .option('--max-rounds <n>', 'end after this many rounds', whole)
    .option('--max-minutes <n>', 'end after this many minutes', positive)
    .option('--max-tokens <n>', 'end after this many tokens of all agents (800k, 2M)', tokens)
    .option('--manager-timeout <seconds>', "a manager's own time, waits for agents and checks aside", positive, 900)
    .option('--retries <n>', 'tries after a failed model request', zeroOrMore, 5)
    .option('--agent <name>', `the manager, and the default for the other roles: ${AGENTS.join(', ')}, or your own`)
    .option('--executor-agent <name>', "the executors' agent")
    .option('--reviewer-agent <name>', "the reviewer's agent")
    .option('--model <name>', "the manager's model", model)
    .option('--effort <level>', "the manager's reasoning effort", effort)
    .option('--executor-model <name>', "the executors' model", model)
    .option('--executor-effort <level>', "the executors' reasoning effort", effort)
    .option('--reviewer-model <name>', "the reviewer's model", model)
    .option('--reviewer-effort <level>', "the reviewer's reasoning effort", effort)
    .action((options, command) => run(options, command, around));
}
