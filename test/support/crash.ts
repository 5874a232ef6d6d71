// Kills Codex and its hooks at a chosen moment of a scripted run, resumes the run, and looks at what survived.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Fixture } from './fixture.ts';
import type { ModelRequest, Reply } from './model.ts';
import { codexAndHooks, kill, processesOf } from './processes.ts';
import { finish, next, say, spawn, wait, write } from './replies.ts';
import { opening, tiny } from './tiny.ts';

const FILES = ['a', 'b'];
const MAX_SESSIONS = 3;

export interface Aftermath {
  /** Whether there was still something to kill. */
  killed: boolean;
  /** How far the record had got. */
  phase: string;
  lostRounds: number;
  falsePasses: number;
  strays: string[];
  resumed: boolean;
}

const memoryOf = (project: Fixture) => (project.exists('.lh-state/verified.md') ? project.verified() : '');
const passesIn = (text: string) => new Set(text.match(/(?<=Round )\d+(?=(:| —) PASS)/g));

/** A manager that plans from `verified.md`, as a real one does, so that it can pick the run up at any point. */
function manager(project: Fixture): Reply[] {
  let plan: Reply[] = [];
  const reply: Reply = () => {
    if (plan.length === 0) {
      const memory = memoryOf(project);
      const file = FILES.find((name) => !new RegExp(`Round \\d+ — PASS.*\\n\\n- Step: Make ${name}\\n`).test(memory));
      plan = file && !memory.includes('Run complete') ? [next(opening(file, {}, 'b')), spawn(), wait()] : finish();
    }
    return plan.shift() as Reply;
  };
  return Array(30).fill(reply);
}

/** The first executor only claims the work, so that there is a false PASS to be had. */
function executor({ index, text }: ModelRequest): Reply {
  const file = /Step: Make (\w)/.exec(text)?.[1] ?? 'none';
  return index === 0 ? write({ claimed: String(Math.random()) }) : write({ [file]: String(Math.random()) });
}

async function session(project: Fixture, killAfterMs?: number) {
  const children = Array(10).fill([executor, say('All tests pass.')]);
  const model = await project.serve({ root: manager(project), children });
  const started = performance.now();
  const codex = project.exec(['codex', 'exec', '-s', 'workspace-write', 'Make a and b.']);
  const due = killAfterMs !== undefined && (await Promise.race([codex.then(() => false), sleep(killAfterMs, true)]));
  // Again and again, since Codex may start a hook between the listing and the kill.
  for (let targets = codexAndHooks(project); due && targets.length > 0; targets = codexAndHooks(project)) kill(targets);
  await codex;
  model.close();
  return { killed: due, ms: performance.now() - started, told: model.requests.map(({ text }) => text).join('\n') };
}

const project = () => tiny({ checks: ['sleep 0.1'], max_failures: 10 });

/** How long the run takes when nothing kills it. */
export async function undisturbedMs(): Promise<number> {
  return (await session(await project())).ms;
}

export async function crashAndResume(killAfterMs: number): Promise<Aftermath> {
  const fixture = await project();
  const { killed, told } = await session(fixture, killAfterMs);
  const memory = memoryOf(fixture);
  const announced = passesIn(told + memory);

  for (let waited = 0; waited < 15_000 && processesOf(fixture).length > 0; waited += 100) await sleep(100);
  const strays = processesOf(fixture);
  kill(strays);

  let run = await fixture.status();
  const stuck = run?.rounds.some(({ verdict }) => verdict === 'running');
  for (let sessions = 0; run?.status !== 'complete' && sessions < MAX_SESSIONS; sessions++) {
    await session(fixture);
    run = await fixture.status();
  }
  const passes = run.rounds.filter(({ verdict }) => verdict === 'pass');
  const holds = (commit: string | null, file: string) =>
    fixture.git('ls-tree', '--name-only', `${commit}`, file) === file;
  return {
    killed,
    phase:
      memory
        .match(/^## (Round \d+ — \w+|Run complete|Request)/gm)
        ?.at(-1)
        ?.slice(3) ?? 'No run yet',
    lostRounds: [...announced].filter((n) => !passes.some((round) => round.n === Number(n))).length,
    falsePasses: passes.filter(({ checkpoint, step }) => !holds(checkpoint, step.slice(-1))).length,
    strays: strays.map(({ command }) => command.replace(/(?<=^.{60}).*(?=.{240}$)/s, ' … ')),
    resumed:
      !stuck &&
      run.status === 'complete' &&
      FILES.every((file) => fixture.exists(file)) &&
      memoryOf(fixture).startsWith(memory),
  };
}
