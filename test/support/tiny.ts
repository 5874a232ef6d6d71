// The smallest project that rounds can run in: each step makes a file, and `test -f` accepts it.
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Files, Fixture } from './fixture.ts';
import type { Reply } from './model.ts';
import { say, write } from './replies.ts';

let installed: Promise<Fixture> | undefined;

/** `init` runs once in each worker, and what it wrote is copied: it would otherwise be a good part of every test. */
export async function tiny(policy: object = {}, files: Files = {}): Promise<Fixture> {
  const fixture = new Fixture({ 'README.md': 'A project.\n', ...files });
  const settings = { review: 'never', repairs: 0, ...policy };
  if (fixture.exists('AGENTS.md') || fixture.exists('.codex')) return fixture.init(settings);
  installed ??= new Fixture().init();
  const model = await installed;
  for (const name of ['AGENTS.md', '.codex', '.lh-state', '.git/lh'])
    cpSync(model.path(name), fixture.path(name), { recursive: true });
  const trust = readFileSync(join(model.home, 'config.toml'), 'utf8');
  writeFileSync(join(fixture.home, 'config.toml'), trust.replaceAll(model.repo, fixture.repo));
  fixture.setPolicy(settings);
  return fixture;
}

/** A contract for making the file `name`. */
export const step = (name: string, more: object = {}) => ({
  step: `Make ${name}`,
  accept: [{ run: `test -f ${name}` }],
  ...more,
});

/** The same as a run's first contract. The run is done when `last` exists. */
export const opening = (name: string, more: object = {}, last = name) =>
  step(name, { goal: 'Make the files', done: [{ run: `test -f ${last}` }], ...more });

/** An executor that makes the file. */
export const maker = (name: string): Reply[] => [write({ [name]: `${name}\n` }), say(`Made ${name}.`)];

export async function verdicts(fixture: Fixture): Promise<string[]> {
  return (await fixture.status()).rounds.map(({ verdict }) => verdict);
}

export async function until(condition: () => unknown, what = String(condition)): Promise<void> {
  const giveUp = Date.now() + 120_000;
  while (!(await condition())) {
    if (Date.now() > giveUp) throw new Error(`It never came to pass: ${what}`);
    await sleep(30);
  }
}

/** Gives `reply` only once `condition` holds. */
export const when =
  (condition: () => unknown, reply: Reply): Reply =>
  async () => {
    await until(condition);
    return reply;
  };

/** Does something outside Codex, as the user would, and then gives `reply`. */
export const meanwhile =
  (action: () => unknown, reply: Reply): Reply =>
  async () => {
    await action();
    return reply;
  };

/** A request that the model never answers. */
export const hang: Reply = () => new Promise(() => {});

export const occurrences = (text: string, part: string): number => text.split(part).length - 1;
