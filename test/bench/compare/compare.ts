// Gives each task to plain Codex and to the kit, and judges what each leaves by the hidden tests.
import { existsSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse, stringify } from 'smol-toml';
import { tokensOf } from '../../../src/hosts/codex/exec-events.ts';
import type { Fixture } from '../../support/fixture.ts';
import { installTarball } from '../../support/package.ts';
import type { Commit } from '../replay/history.ts';
import { kit } from '../replay/installation.ts';
import { kitScript, plainScript } from './script.ts';
import { isSolved, type Source, startOf, type Task, tasksOf } from './tasks.ts';

export interface Plan extends Source {
  history: Commit[];
  span: number;
  tasks: number;
  tarball?: string;
  /** The caller's own Codex home and variables, and how many tokens all attempts may use together. */
  live?: { home: string; env: NodeJS.ProcessEnv; budget: number };
}

export interface Attempt {
  arm: string;
  solved: boolean;
  claimed: boolean;
  requests: number;
  tokens: number;
  seconds: number;
}

interface Arm {
  name: string;
  kit?: 'session' | 'run';
  /** Only a script can be made to take small steps. */
  isStepwise?: boolean;
}

const ARMS: Arm[] = [
  { name: 'codex' },
  { name: 'codex with the kit', kit: 'session' },
  { name: 'run', kit: 'run' },
  { name: 'codex with the kit, a round a commit', kit: 'session', isStepwise: true },
];

const CLAIM = 'End your last message with the line SOLVED, or else NOT SOLVED.';
const MAX_ATTEMPT_MS = 3_600_000;

/** Of all threads, by Codex's own transcripts. Cached input is left out. */
function usageIn({ home }: Fixture): { requests: number; tokens: number } {
  const folder = join(home, 'sessions');
  const names = existsSync(folder) ? readdirSync(folder, { recursive: true, encoding: 'utf8' }) : [];
  const records = names
    .filter((name) => name.endsWith('.jsonl'))
    .flatMap((name) => readFileSync(join(folder, name), 'utf8').split('\n').slice(0, -1))
    .map((line) => JSON.parse(line))
    .filter(({ type }) => type === 'token_usage_record');
  return { requests: records.length, tokens: records.reduce((sum, { payload }) => sum + tokensOf(payload.usage), 0) };
}

/** The caller's login and choice of model, and nothing else of theirs. A renewed login is saved through the link. */
function useLogin(project: Fixture, { home, env }: Plan['live']): void {
  const [theirs, ours] = [home, project.home].map((folder) => join(folder, 'config.toml'));
  const config = parse(existsSync(theirs) ? readFileSync(theirs, 'utf8') : '');
  const { model: _, model_provider: __, model_providers: ___, ...rest } = parse(readFileSync(ours, 'utf8'));
  const chosen = Object.entries(config).filter(([key]) => /^model|_base_url$/.test(key));
  writeFileSync(ours, stringify({ ...rest, ...Object.fromEntries(chosen) }));
  symlinkSync(join(home, 'auth.json'), join(project.home, 'auth.json'));
  const keys = Object.values(config.model_providers ?? {}).map(({ env_key }) => env_key);
  const isNeeded = (name: string) =>
    keys.includes(name) || /^(CODEX_API_KEY|SSL_CERT_FILE|(https?|no)_proxy)$/i.test(name);
  Object.assign(project.env, Object.fromEntries(Object.entries(env).filter(([name]) => isNeeded(name))));
}

function scriptOf(plan: Plan, task: Task, arm: Arm, project: Fixture) {
  const steps = arm.isStepwise ? task.commits.map((commit) => [commit]) : [task.commits];
  const script = arm.kit ? kitScript(plan, project, steps, arm.kit === 'run') : plainScript(plan, task, project);
  // A token is taken for four characters, and none as cached.
  return { ...script, tokens: ({ text }) => Math.round(text.length / 4) };
}

/** Undefined if it was ended for using `budget` tokens. */
async function attempt(plan: Plan, task: Task, arm: Arm, budget: number): Promise<Attempt | undefined> {
  const project = startOf(plan, task);
  if (plan.live) useLogin(project, plan.live);
  if (arm.kit && plan.tarball) await installTarball(project, plan.tarball);
  if (arm.kit) await kit(project, 'init', '--yes', '--trust', '--no-trial', '--check', plan.check);
  const model = plan.live ? undefined : await project.serve(scriptOf(plan, task, arm, project));
  const prompt = [task.text, arm.kit && 'Use the loop for long tasks.', CLAIM].filter(Boolean).join('\n\n');
  const options = { timeout: MAX_ATTEMPT_MS };
  const child =
    arm.kit === 'run'
      ? project.kit(['run', '--task', task.text], options)
      : project.exec(['codex', 'exec', '-s', 'workspace-write', prompt], options);
  const watching = setInterval(() => usageIn(project).tokens >= budget && child.kill(), 500);
  const { exitCode, stdout, durationMs } = await child;
  clearInterval(watching);
  model?.close();
  const usage = usageIn(project);
  const claimed = arm.kit === 'run' ? exitCode === 0 : /(?<!NOT )SOLVED\W*$/.test(String(stdout));
  const solved = usage.tokens < budget && (await isSolved(plan, task, project));
  rmSync(project.dir, { recursive: true, force: true });
  return usage.tokens < budget ? { arm: arm.name, solved, claimed, ...usage, seconds: durationMs / 1000 } : undefined;
}

/** Each task's attempts. A task counts only if the budget lasted for all of them. */
export async function compare(plan: Plan, onTask = (_task: Task, _attempts: Attempt[]) => {}) {
  const all: Attempt[][] = [];
  let budget = plan.live?.budget ?? Number.POSITIVE_INFINITY;
  for await (const task of tasksOf(plan, plan.history, plan.span)) {
    const attempts: Attempt[] = [];
    for (const arm of ARMS.filter(({ isStepwise }) => !isStepwise || (!plan.live && plan.span > 1))) {
      const made = await attempt(plan, task, arm, budget);
      if (!made) return { tasks: all, isBudgetSpent: true };
      attempts.push(made);
      budget -= made.tokens;
    }
    onTask(task, attempts);
    if (all.push(attempts) === plan.tasks) break;
  }
  return { tasks: all, isBudgetSpent: false };
}
