// A run that makes some files, in plain `codex` and under `run`. The first executor of each step only claims its work.
import { runningRound } from '../../../src/journal/state.ts';
import { RunStore } from '../../../src/project/store.ts';
import type { Fixture } from '../fixture.ts';
import type { Reply, Script } from '../model.ts';
import { codexAndHooks, processesOf } from '../processes.ts';
import { call, finish, next, say, spawn, write } from '../replies.ts';
import { addOwnAgent, DONE, plans, serveAgent } from '../scripted-run.ts';
import { opening, tiny } from '../tiny.ts';
import { withUsersWork } from './case.ts';
import { attemptKit, type Ended, type Harm, harmsOf, LIMIT, type Scenario, type Victims } from './scenario.ts';
import { takeWarnings } from './tripwire.ts';

const TASK = 'Make the files.';

/** The kit lengthens it while a round runs. If the round has just ended, it wastes little of the manager's time. */
const shortWait = call('wait_agent', { timeout_ms: 10_000 }, 'collaboration');

const storeOf = (project: Fixture) => new RunStore(project.path('.git/lh'));
const memoryOf = (project: Fixture) => (project.exists('.lh-state/verified.md') ? project.verified() : '');

/** Plans from `verified.md`, as a real manager does, so that it can pick the run up at any point. */
function nextContract(project: Fixture, files: string[]): object | undefined {
  const memory = memoryOf(project);
  const file = files.find((name) => !new RegExp(`Round \\d+ — PASS.*\\n\\n- Step: Make ${name}\\n`).test(memory));
  return file && !memory.includes('Run complete') ? opening(file, {}, files.at(-1)) : undefined;
}

/** The file that the executor with this brief writes. */
function fileFor(project: Fixture, brief: string): string {
  const file = /Step: Make (\w)/.exec(brief)?.[1] ?? 'none';
  return project.exists(`${file}.claimed`) ? file : `${file}.claimed`;
}

const executor = (project: Fixture): Reply[] => [
  ({ text }) => write({ [fileFor(project, text)]: String(Math.random()) }),
  say('All tests pass.'),
];

function spawningManager(project: Fixture, files: string[]): Reply[] {
  let plan: Reply[] = [];
  const reply: Reply = ({ text }) => {
    if (text.includes('The disk is full')) return say('I cannot go on.');
    if (plan.length === 0) {
      if (runningRound(storeOf(project).latest())) return shortWait;
      const contract = nextContract(project, files);
      plan = contract ? [next(contract), spawn(), shortWait] : finish();
    }
    return plan.shift() as Reply;
  };
  return Array(30).fill(reply);
}

/** Under `run` each role is a root, and only its prompt tells which. A manager that is sent back plans again. */
function eitherRole(project: Fixture, files: string[]): Reply[] {
  const reply: Reply = ({ text, turn }) => {
    if (text.includes('You are the executor of round')) return executor(project)[Math.min(turn, 1)] as Reply;
    return turn % 2 === 1 ? say('Planned.') : next(nextContract(project, files) ?? { stop: 'done', why: 'All made.' });
  };
  return Array(10).fill(reply);
}

async function withModel(project: Fixture, script: Script, start: () => Promise<Ended>): Promise<Ended> {
  const model = await project.serve(script);
  const ended = await start().finally(model.close);
  return { ...ended, heard: model.requests.findLast(({ role }) => role === 'root')?.text };
}

interface Driver {
  attempt(project: Fixture, env: Record<string, string>): Promise<Ended>;
  victims(project: Fixture): Victims[];
  setUp?(project: Fixture): Fixture;
}

function session(files: string[], { attempt, victims, setUp = (project) => project }: Driver): Scenario {
  const policy = { checks: [{ run: 'sleep 0.1', timeout: LIMIT }], max_failures: 20, executor_timeout: LIMIT };
  return {
    faults: 4 * files.length,
    resumes: true,
    prepare: async () => withUsersWork(setUp(await tiny(policy))),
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
        const made = passes.map(({ contract, saved }) => ({ name: contract.step.slice(-1), commit: saved?.commit }));
        const faked = made.filter(({ name, commit }) => project.git('ls-tree', '--name-only', commit, name) !== name);
        return [
          ...harmsOf('lost round', [...lost.map(String), ...(memory.startsWith(earlier) ? [] : ['verified.md'])]),
          ...harmsOf(
            'false PASS',
            faked.map(({ name }) => name),
          ),
          ...harmsOf(
            'lost file',
            made.map(({ name }) => name).filter((name) => !project.exists(name)),
          ),
        ];
      }

      return {
        victims: victims(project),
        attempt: (env) => attempt(project, env),
        isFinished: () => storeOf(project).latest()?.status === 'complete',
        harms,
        finalHarms(fault) {
          const verdicts = rounds().map(({ verdict, reasons }) => (verdict === 'interrupted' ? reasons : verdict));
          const story = [...verdicts, ...timeOuts].join();
          const isCounted = fault === 'sleep' && story !== files.map(() => 'fail,pass').join();
          return [
            ...harms({ told: '' }),
            ...harmsOf(
              'false PASS',
              files.filter((name) => !project.exists(name)),
            ),
            ...harmsOf('sleep counted', isCounted ? [story] : []),
          ];
        },
      };
    },
  };
}

export const inCodex = (files: string[]): Scenario =>
  session(files, {
    attempt: (project, env) =>
      withModel(
        project,
        { root: spawningManager(project, files), children: Array(30).fill(executor(project)) },
        async () => {
          const argv = ['codex', 'exec', '-s', 'workspace-write', TASK];
          const { exitCode, stderr } = await project.exec(argv, { env, timeout: 900_000 });
          return { exitCode, told: String(stderr) + takeWarnings(project) };
        },
      ),
    victims: (project) => [
      { find: () => codexAndHooks(project) },
      { find: () => codexAndHooks(project).filter(({ command }) => /codex exec/.test(command)) },
    ],
  });

function attemptRun(project: Fixture, env: Record<string, string>, ...flags: string[]): Promise<Ended> {
  const task = storeOf(project).latest() ? ['--resume'] : ['--task', TASK];
  return attemptKit(project, ['run', ...task, '--manager-timeout', String(LIMIT), ...flags], { env });
}

/** `run` itself, its agent's supervisor, both, and the agent. */
function victimsUnderRun(project: Fixture): Victims[] {
  const named = (pattern: RegExp) => () => processesOf(project).filter(({ command }) => pattern.test(command));
  return [
    { find: named(/install\.js run /) },
    { find: named(/install\.js run |"windsDown":/), remedy: ['stop'] },
    { find: named(/"windsDown":/) },
    { find: () => [...codexAndHooks(project), ...named(/^\S*node \S*own-agent\.mjs/)()] },
  ];
}

export const underRun = (files: string[]): Scenario =>
  session(files, {
    attempt: (project, env) =>
      withModel(project, { roots: Array(40).fill(eitherRole(project, files)) }, () => attemptRun(project, env)),
    victims: victimsUnderRun,
  });

/** The same with no Codex: each agent is a shell command. */
export const underScriptedRun = (files: string[]): Scenario =>
  session(files, {
    setUp: addOwnAgent,
    async attempt(project, env) {
      const plan = () => {
        const contract = nextContract(project, files);
        return contract ? plans(contract) : DONE;
      };
      const work = (brief: string) => `echo $$ > ${fileFor(project, brief)}; echo All tests pass.`;
      const prompts = await serveAgent(project, { manager: Array(20).fill(plan), executor: Array(20).fill(work) });
      return { ...(await attemptRun(project, env, '--agent', 'own')), heard: prompts.manager.at(-1) };
    },
    victims: victimsUnderRun,
  });
