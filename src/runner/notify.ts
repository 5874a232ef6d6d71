// The watcher, a process that outlives a killed runner or host. It runs the user's `notify` program, so that a kill is
// told of too and a program which hangs holds nothing up, and it ends the turn of a runner that was killed.

import { once } from 'node:events';
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import type { Socket } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { describeFailure } from '../hosts/model-failure.ts';
import { transcriptsOf } from '../hosts/transcripts.ts';
import { agentTitle } from '../hosts/worker.ts';
import type { Ending } from '../journal/calls.ts';
import { type Notifier, notifierOf, startWatcher, type Watched } from '../loop/notifier.ts';
import { endTurn } from '../loop/session/turn-end.ts';
import { readCalls } from '../project/calls.ts';
import { recordFault } from '../project/hook-log.ts';
import type { Project } from '../project/project.ts';
import { publishMemory } from '../project/state-folder.ts';
import { closeDeadRound } from '../recovery/dead-rounds.ts';
import { attempt, messageOf } from '../system/errors.ts';
import { temporaryName } from '../system/files.ts';
import { isAlive } from '../system/liveness.ts';
import { supervise } from '../system/supervised.ts';
import { clipStart, oneLine } from '../system/text.ts';
import { clearUpAfterKill } from './control.ts';
import { SETTLED } from './next-action.ts';
import type { Progress } from './progress.ts';
import { resultOf } from './result.ts';
import { deliver } from './worktree/deliver.ts';

const POLL_MS = 250;
const TIMEOUT_SECONDS = 60;
/** How long `run` stays after its result, so that a quick notifier ends before a CI job does. */
const LINGER_MS = 5000;
/** How long the supervisor of a killed runner's check takes, at most, to end it. */
const WIND_DOWN_MS = 2500;
/** Where neither the host's process nor its transcript can be watched, a turn is given up on after a day's silence. */
const SILENCE_MS = 86_400_000;

/** Runs the user's program on one line of JSON. A failure goes to the log that `doctor` shows. */
async function notify(project: Project, notifier: Notifier | undefined, json: string): Promise<void> {
  if (!notifier) return;
  const { argv, cwd, unset } = notifier;
  const inputFile = temporaryName(join(project.repo.privateDir, 'result'));
  writeFileSync(inputFile, `${json}\n`);
  const env = Object.fromEntries(unset.map((name) => [name, undefined]));
  const child = supervise(argv, { cwd, env, inputFile, stdout: 'ignore' });
  let late = false;
  const timer = setTimeout(() => {
    late = true;
    child.stop();
  }, TIMEOUT_SECONDS * 1000);
  const { exitCode, stderr } = await child.process;
  clearTimeout(timer);
  rmSync(inputFile, { force: true });
  if (exitCode === 0 && !late) return;
  const said = clipStart(oneLine(String(stderr)), 300);
  const how = late ? `was stopped after ${TIMEOUT_SECONDS} s` : `ended with exit code ${exitCode}`;
  const message = `${argv[0]} ${how}${said && `: ${said}`}`;
  recordFault(project.repo.privateDir, 'notify', message);
  process.stderr.on('error', () => {}).write(`notify: ${message}\n`);
}

/** Puts on record how the agents left things, so that what changes from here on counts as the user's. */
async function endKilledTurn(project: Project): Promise<void> {
  await sleep(WIND_DOWN_MS);
  await clearUpAfterKill(project, async () => {
    await closeDeadRound(project);
    await endTurn(project, null);
    await publishMemory(project);
    await deliver(project, project.store.latestId());
  }).catch((error) => recordFault(project.repo.privateDir, 'watcher', messageOf(error)));
}

/** The runner hands its result over on standard input. If that closes with none, it has died. */
async function watchCall(project: Project, n: number): Promise<string> {
  const given = await text(process.stdin);
  if (given.endsWith('\n')) return given.trimEnd();
  const call = () => readCalls(project).all.find((each) => each.n === n);
  if (call()?.ending?.cause !== 'crashed') await endKilledTurn(project);
  const { run = null, ending, usage } = call() ?? {};
  return JSON.stringify({ ...resultOf(project, run, ending ?? { cause: 'killed', why: 'the runner died' }), ...usage });
}

type WatchedTurn = Exclude<Watched, { call: number }>;

/** How a turn that is over left an open run with no one at work on it, unless the user or the manager meant it to. */
function deathOf({ turn, transcript }: WatchedTurn): Ending | undefined {
  const failure = transcript && transcriptsOf(turn.agent).turnFailure(transcript);
  if (failure) return { cause: 'failed', why: describeFailure('manager', failure) };
  const isCut =
    turn.host && !isAlive(turn.host) && !(transcript && transcriptsOf(turn.agent).turnIsOver(transcript, turn.id));
  return isCut ? { cause: 'killed', why: `${agentTitle(turn.agent)} ended in the middle of a turn` } : undefined;
}

async function* watchTurn(project: Project, watched: WatchedTurn): AsyncGenerator<Ending> {
  const { turn, transcript } = watched;
  for (let told = watched.since; ; await sleep(POLL_MS)) {
    // Looked at first, so that the run is then seen as the turn left it.
    const isOver =
      (turn.host && !isAlive(turn.host)) || (transcript && transcriptsOf(turn.agent).turnIsOver(transcript, turn.id));
    const run = project.store.latest();
    if (run?.id !== watched.run || run.status === 'abandoned') return;
    if (run.status !== 'open' && run.settledAt && run.settledAt > told && claim(project, run.id, run.settledAt)) {
      yield SETTLED;
    }
    told = run.status === 'open' ? told : (run.settledAt ?? told);
    if (isOver) {
      const isLeft = run.status === 'open' && (run.turn ? run.turn.id === turn.id : transcript !== null);
      const death = isLeft && deathOf(watched);
      return death ? yield death : undefined;
    }
    const silence = Date.now() - Math.max(Date.parse(run.updatedAt), Date.parse(watched.since));
    if (run.status === 'complete' || silence > SILENCE_MS) return;
  }
}

/** Two sessions' watchers can see the same pause. Only the first tells of it. */
function claim({ store }: Project, id: string, at: string): boolean {
  const mark = join(store.folder(id), `notified-${Date.parse(at)}`);
  return attempt(() => writeFileSync(mark, '', { flag: 'wx' }) ?? true) ?? !existsSync(mark);
}

/** The watcher's whole life. */
export async function watchAndNotify(
  project: Project,
  notifier: Notifier | undefined,
  watched: Watched,
): Promise<void> {
  if ('call' in watched) return notify(project, notifier, await watchCall(project, watched.call));
  for await (const ending of watchTurn(project, watched)) {
    // The hook that settled the run has yet to record what the turn used.
    await sleep(POLL_MS);
    const result = resultOf(project, watched.run, ending);
    const { seconds, tokens } = result.run?.usage ?? {};
    await notify(project, notifier, JSON.stringify({ ...result, seconds, tokens }));
  }
}

/** Hands the call's result to its watcher. With none, the watcher goes by the record. */
export type Notify = (result?: Progress) => Promise<void>;

export function startCallWatcher(project: Project, call: number): Notify {
  const watcher = startWatcher(project, notifierOf(project), { call }, ['pipe', 'ignore', 'pipe']);
  const ended = once(watcher, 'close').catch(() => {});
  watcher.stdin?.on('error', () => {});
  watcher.stderr?.on('data', (words) => process.stderr.write(words));
  for (const pipe of [watcher.stdin, watcher.stderr]) (pipe as Socket | null)?.unref();
  return async (result) => {
    const linger = new AbortController();
    watcher.stdin?.end(result && `${JSON.stringify(result)}\n`);
    await Promise.race([ended, sleep(LINGER_MS, undefined, { signal: linger.signal }).catch(() => {})]);
    linger.abort();
  };
}
