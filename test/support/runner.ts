// The built `run` command on the real Codex, with a scripted model.
import { onTestFinished } from 'vitest';
import type { Fixture, SessionOptions } from './fixture.ts';
import type { ModelRequest, Reply } from './model.ts';
import { round } from './replies.ts';
import { opening, step } from './tiny.ts';

/** A manager's round for the file `name`. With `last`, it opens a run that is done once that file is there. */
export const manages = (name: string, last?: string): Reply[] => round(last ? opening(name, {}, last) : step(name));

/** Starts `run`, and leaves it running. */
export async function startRun(fixture: Fixture, args: string[], script: SessionOptions = {}) {
  const model = await fixture.serve(script);
  const child = fixture.kit(['run', ...args], { env: script.env, cwd: fixture.path(script.cwd ?? '.') });
  onTestFinished(() => {
    child.kill('SIGKILL');
    model.close();
  });
  const lastOfEach = (role: ModelRequest['role']) => [
    ...new Map(model.requests.filter((request) => request.role === role).map((last) => [last.thread, last])).values(),
  ];
  const ended = child.then(({ exitCode, stdout, stderr }) => ({
    ...{ exitCode, stdout: String(stdout), stderr: String(stderr), requests: model.requests },
    managers: lastOfEach('root'),
    children: lastOfEach('child'),
    json:
      args.includes('--json') && stdout
        ? String(stdout)
            .split('\n')
            .map((line) => JSON.parse(line))
        : [],
  }));
  return { child, requests: model.requests, ended };
}

export const run = async (...args: Parameters<typeof startRun>) => (await startRun(...args)).ended;
