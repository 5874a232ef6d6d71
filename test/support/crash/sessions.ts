// A run of four rounds, in plain `codex` and under `run`. The first executor of each step only claims its work.

import { runningRound } from '../../../src/journal/state.ts';
import { RunStore } from '../../../src/project/store.ts';
import { UNATTENDED } from '../../../templates/manager.ts';
import type { Fixture } from '../fixture.ts';
import type { ModelRequest, Reply } from '../model.ts';
import { codexAndHooks, processesOf } from '../processes.ts';
import { call, finish, next, say, spawn, write } from '../replies.ts';
import { opening, tiny } from '../tiny.ts';
import { withUsersWork } from './case.ts';
import { attemptKit, type Ended, type Harm, harmsOf, LIMIT, type Scenario, type Victims } from './scenario.ts';
import { takeWarnings } from './tripwire.ts';

const FILES = ['a', 'b'];
const TASK = 'Make a and b.';

/** The kit lengthens it while a round runs. If the round has just ended, it wastes little of the manager's time. */
const shortWait = call('wait_agent', { timeout_ms: 10_000 }, 'collaboration');

const storeOf = (project: Fixture) => new RunStore(project.path('.git/lh'));
const memoryOf = (project: Fixture) => (project.exists('.lh-state/verified.md') ? project.verified() : '');

/** A manager that plans from `verified.md`, as a real one does, so that it can pick the run up at any point. */
function manager(project: Fixture): Reply[] {
  let plan: Reply[] = [];
  const reply: Reply = ({ text, turn }) => {
    if (text.includes('The disk is full')) return say('I cannot go on.');
    if (plan.length === 0) {
      if (runningRound(storeOf(project).latest())) return shortWait;
      const memory = memoryOf(project);
      const file = FILES.find((name) => !new RegExp(`Round \\d+ — PASS.*\\n\\n- Step: Make ${name}\\n`).test(memory));
      const goesOn = file && !memory.includes('Run complete');
      // Under `run`, a manager has one round.
      if (goesOn && turn > 0 && text.includes(UNATTENDED.opening)) return say('My round is over.');
      plan = goesOn ? [next(opening(file, {}, 'b')), spawn(), shortWait] : finish();
    }
    return plan.shift() as Reply;
  };
  return Array(30).fill(reply);
}

function executor(project: Fixture): Reply[] {
  const work = ({ text }: ModelRequest) => {
    const file = /Step: Make (\w)/.exec(text)?.[1] ?? 'none';
    return write({ [project.exists(`${file}.claimed`) ? file : `${file}.claimed`]: String(Math.random()) });
  };
  return [work, say('All tests pass.')];
}

type Start = (project: Fixture, env: Record<string, string>) => Promise<Ended>;

function session(start: Start, victims: (project: Fixture) => Victims[]): Scenario {
  const policy = { checks: [{ run: 'sleep 0.1', timeout: LIMIT }], max_failures: 20, executor_timeout: LIMIT };
  return {
    faults: 8,
    resumes: true,
    prepare: async () => withUsersWork(await tiny(policy)),
    subject(project) {
      const announced = new Set<number>();
      let memory = '';
      const timeOuts: string[] = [];
      const rounds = () =>
        storeOf(project)
          .ids()
          .flatMap((id) => storeOf(project).history(id).rounds);

      function harms({ told, heard = '' }: Ended): Harm[] {
        timeOuts.push(...(told.match(/the manager timed out/g) ?? []));
        const earlier = memory;
        memory = memoryOf(project);
        for (const n of (told + heard + memory).match(/(?<=Round )\d+(?=(:| —) PASS)/g) ?? []) announced.add(Number(n));
        const passes = rounds().filter(({ verdict }) => verdict === 'pass');
        const lost = [...announced].filter((n) => !passes.some((round) => round.n === n));
        const files = passes.map(({ contract, saved }) => ({ name: contract.step.slice(-1), commit: saved?.commit }));
        const faked = files.filter(({ name, commit }) => project.git('ls-tree', '--name-only', commit, name) !== name);
        return [
          ...harmsOf('lost round', [...lost.map(String), ...(memory.startsWith(earlier) ? [] : ['verified.md'])]),
          ...harmsOf(
            'false PASS',
            faked.map(({ name }) => name),
          ),
          ...harmsOf(
            'lost file',
            files.map(({ name }) => name).filter((name) => !project.exists(name)),
          ),
        ];
      }

      return {
        victims: victims(project),
        async attempt(env) {
          const roots = Array.from({ length: 12 }, () => manager(project));
          const model = await project.serve({ roots, children: Array(30).fill(executor(project)) });
          const ended = await start(project, env).finally(model.close);
          const heard = model.requests.findLast(({ role }) => role === 'root')?.text ?? '';
          return { ...ended, heard };
        },
        isFinished: () => storeOf(project).latest()?.status === 'complete',
        harms,
        finalHarms(fault) {
          const verdicts = rounds().map(({ verdict, reasons }) => (verdict === 'interrupted' ? reasons : verdict));
          const story = [...verdicts, ...timeOuts].join();
          const isCounted = fault === 'sleep' && story !== 'fail,pass,fail,pass';
          return [
            ...harms({ told: '' }),
            ...harmsOf(
              'false PASS',
              FILES.filter((name) => !project.exists(name)),
            ),
            ...harmsOf('sleep counted', isCounted ? [story] : []),
          ];
        },
      };
    },
  };
}

export const inCodex = session(
  async (project, env) => {
    const argv = ['codex', 'exec', '-s', 'workspace-write', TASK];
    const { exitCode, stderr } = await project.exec(argv, { env, timeout: 900_000 });
    return { exitCode, told: String(stderr) + takeWarnings(project) };
  },
  (project) => [
    { find: () => codexAndHooks(project) },
    { find: () => codexAndHooks(project).filter(({ command }) => /codex exec/.test(command)) },
  ],
);

export const underRun = session(
  (project, env) => {
    const task = storeOf(project).latest() ? ['--resume'] : ['--task', TASK];
    return attemptKit(project, ['run', ...task, '--manager-timeout', String(LIMIT)], { env });
  },
  (project) => {
    const named = (pattern: RegExp) => () => processesOf(project).filter(({ command }) => pattern.test(command));
    return [
      { find: named(/install\.js run /) },
      { find: named(/install\.js run |"windsDown":true/), remedy: ['stop'] },
      { find: named(/"windsDown":true/) },
      { find: () => codexAndHooks(project) },
    ];
  },
);
