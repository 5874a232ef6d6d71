// Four runs side by side, each in a worktree of one repository, against one alone.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Fixture } from '../support/fixture.ts';
import type { ModelRequest, Reply } from '../support/model.ts';
import { finish, round, say } from '../support/replies.ts';
import { maker, opening, step, tiny } from '../support/tiny.ts';
import { printTable } from './table.ts';

const FILES = ['a', 'b', 'c'];
const SIDE_BY_SIDE = 4;
/** Seconds for each response. With none, the runs only compete for the processor. */
const THINKING = [0, 5];

/** All runs share one model, so each thread finds its part from how far its run is. */
function partOf({ role, text }: ModelRequest): Reply[] {
  if (role === 'child') return maker(FILES.findLast((file) => text.includes(`Make ${file}`)) as string);
  const name = FILES.find((file, index) => !text.includes(`round ${index + 1}: Make ${file}`)) as string;
  const contract = name === FILES[0] ? opening(name, {}, FILES.at(-1)) : step(name);
  return [...round(contract), ...(name === FILES.at(-1) ? finish() : [])];
}

async function secondsFor(project: Fixture, runs: number, thinking: number): Promise<number> {
  const parts = new Map<string, Reply[]>();
  const reply: Reply = async (request) => {
    if (request.turn === 0) parts.set(request.thread, partOf(request));
    await sleep(thinking * 1000);
    return parts.get(request.thread)?.[request.turn] ?? say('Done.');
  };
  const threads = Array(runs * FILES.length).fill(Array(8).fill(reply));
  const model = await project.serve({ roots: threads, children: threads });
  const names = Array.from({ length: runs }, (_, index) => `run-${runs}-${thinking}-${index}`);
  const began = performance.now();
  const results = await Promise.all(
    names.map((name) => project.kit(['run', '--worktree', name, '--task', 'Make the files'], { timeout: 0 })),
  );
  const seconds = (performance.now() - began) / 1000;
  model.close();
  names.forEach((name, index) => {
    const commits = results[index]?.exitCode === 0 && Number(project.git('rev-list', '--count', `main..${name}`));
    if (commits !== FILES.length)
      throw new Error(`${name} did not end well:\n${results[index]?.stdout}${results[index]?.stderr}`);
  });
  return seconds;
}

export default async function (): Promise<void> {
  const project = await tiny();
  const rows: string[][] = [];
  for (const thinking of THINKING) {
    const [one, all] = [await secondsFor(project, 1, thinking), await secondsFor(project, SIDE_BY_SIDE, thinking)];
    rows.push([`${thinking} s`, `${one.toFixed(0)} s`, `${all.toFixed(0)} s`, `${(all / one).toFixed(2)}×`]);
  }
  printTable(['Each response takes', 'One run', `${SIDE_BY_SIDE} side by side`, 'Ratio'], rows);
}
