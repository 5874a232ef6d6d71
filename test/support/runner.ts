// The built `run` command on the real Codex, with a scripted model. Each role is a root, in the order of starting.
import { onTestFinished } from 'vitest';
import type { Fixture, SessionOptions } from './fixture.ts';
import type { Reply } from './model.ts';
import { next } from './replies.ts';
import { linesOf } from './scripted-run.ts';
import { opening, step } from './tiny.ts';

/** A manager's contract for the file `name`. With `last`, it opens a run that is done once that file is there. */
export const manages = (name: string, last?: string): Reply[] => [next(last ? opening(name, {}, last) : step(name))];

/** Starts `run`, and leaves it running. */
export async function startRun(fixture: Fixture, args: string[], script: SessionOptions = {}) {
  const model = await fixture.serve(script);
  const child = fixture.kit(['run', ...args], { env: script.env, cwd: fixture.path(script.cwd ?? '.') });
  onTestFinished(() => {
    child.kill('SIGKILL');
    model.close();
  });
  const ended = child.then(({ exitCode, stdout, stderr }) => ({
    ...{ exitCode, stdout: String(stdout), stderr: String(stderr), requests: model.requests },
    /** Each agent's last request. */
    agents: [...new Map(model.requests.map((last) => [last.thread, last])).values()],
    json: linesOf(args, String(stdout)),
  }));
  return { child, requests: model.requests, ended };
}

export const run = async (...args: Parameters<typeof startRun>) => (await startRun(...args)).ended;
