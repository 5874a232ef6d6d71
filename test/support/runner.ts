// The built `run` command on the real Codex, with a scripted model.
import { readdirSync, readFileSync } from 'node:fs';
import { onTestFinished, vi } from 'vitest';
import { Fixture, type SessionOptions } from './fixture.ts';
import type { ModelRequest, Reply } from './model.ts';
import { round, say, write } from './replies.ts';

export const until = <T>(condition: () => T) => vi.waitUntil(condition, { timeout: 120_000, interval: 50 });

/** A reply that never comes. */
export const hang: Reply = () => new Promise(() => {});

export const project = (policy: object = {}) => new Fixture({ 'a.txt': 'a\n' }).init({ review: 'never', ...policy });

/** A contract for one file. With `last`, it opens a run that is done once that file is there. */
export const contractFor = (file: string, last?: string) => ({
  ...(last && { goal: 'Make the files', done: [{ run: `test -f ${last}` }] }),
  step: `Make ${file}`,
  accept: [{ run: `test -f ${file}` }],
});

export const manages = (file: string, last?: string): Reply[] => round(contractFor(file, last));

export const makes = (file: string): Reply[] => [write({ [file]: 'made\n' }), say('Made it.')];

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
    get json() {
      return this.stdout.split('\n').map((line) => JSON.parse(line));
    },
  }));
  return { child, requests: model.requests, ended };
}

export const run = async (...args: Parameters<typeof startRun>) => (await startRun(...args)).ended;

/** The command lines of all live processes that were started for this fixture. Linux only. */
export function processesOf({ home }: Fixture): string[] {
  return readdirSync('/proc').flatMap((pid) => {
    try {
      const ours = readFileSync(`/proc/${pid}/environ`, 'utf8').includes(`CODEX_HOME=${home}\0`);
      return ours ? [`${pid} ${readFileSync(`/proc/${pid}/cmdline`, 'utf8').replaceAll('\0', ' ')}`] : [];
    } catch {
      return [];
    }
  });
}
