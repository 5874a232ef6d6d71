// What the kit costs: time and context per round on the real Codex, and space.
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { findProject } from '../../src/project/project.ts';
import { type Fixture, PACKAGE_ROOT } from '../support/fixture.ts';
import type { ModelRequest } from '../support/model.ts';
import { next, spawn, wait } from '../support/replies.ts';
import { SHOP, STORY } from '../support/story.ts';
import { maker, opening, step, tiny } from '../support/tiny.ts';
import { median, printTable, within } from './table.ts';

const ROUNDS = 8;
const REPEATS = 3;
/** In each round: `accept` before the work and after it, and one check. */
const COMMANDS = 3;

/** The time from each round's first request to the next round's. The first round also opens the run, and is left out. */
async function roundTimes(project: Fixture): Promise<number[]> {
  const names = Array.from({ length: ROUNDS }, (_, index) => `file${index}`);
  const root = names.flatMap((name, index) => [
    next(index === 0 ? opening(name) : step(name)),
    // As the kit would rewrite it, for the sake of the runs without the kit.
    spawn({ agent_type: 'lh_executor', task_name: name, fork_turns: 'none' }),
    wait(),
  ]);
  const { requests } = await project.codex({ root, children: names.map(maker) });
  if (!names.every((name) => project.exists(name))) throw new Error('Not every timed round did its work.');
  const starts = requests.filter(({ role, turn }) => role === 'root' && turn % 3 === 0).map(({ at }) => at);
  return starts.slice(2, ROUNDS + 1).map((at, index) => at - (starts[index + 1] as number));
}

/** What each command of each round's audit took, from the start of its supervisor and its sandbox. */
async function commandTimes(project: Fixture): Promise<number[]> {
  const { store } = await findProject(project.repo);
  const { run, rounds } = store.history(store.latestId() as string);
  if (run.status !== 'complete') throw new Error('The timed run did not complete.');
  return rounds.flatMap(({ audit }) => audit?.results.map(({ ms }) => ms) ?? []);
}

async function timePerRound(): Promise<{ bare: number; kit: number; checks: number }> {
  const times = { bare: [] as number[], kit: [] as number[], commands: [] as number[] };
  for (let repeat = 0; repeat < REPEATS; repeat++) {
    const bare = await tiny();
    bare.write({ '.codex/config.toml': null });
    times.bare.push(...(await roundTimes(bare)));
    const kit = await tiny({ checks: ['true'] });
    times.kit.push(...(await roundTimes(kit)));
    times.commands.push(...(await commandTimes(kit)));
  }
  return { bare: median(times.bare), kit: median(times.kit), checks: COMMANDS * median(times.commands) };
}

/** The bytes of each message that the hooks put before the manager, by the round that it follows. */
function contextPerRound(last: ModelRequest): number[] {
  const rounds: number[] = [];
  for (const { type, content } of last.body.input) {
    const text = type === 'message' ? (content as { text: string }[]).map((part) => part.text).join('') : '';
    if (!text.startsWith('[lh]')) continue;
    if (text.includes('[lh] Round')) rounds.push(0);
    if (rounds.length > 0) rounds[rounds.length - 1] += Buffer.byteLength(text);
  }
  return rounds;
}

function sizeOf(folder: string): number {
  const stats = readdirSync(folder, { recursive: true }).map((name) => statSync(join(folder, String(name))));
  return stats.reduce((sum, entry) => sum + (entry.isFile() ? entry.size : 0), 0);
}

export default async function cost(): Promise<void> {
  const { bare, kit, checks } = await timePerRound();
  const shop = await tiny({ checks: ['npm test'], repairs: 1, review: 'final' }, SHOP);
  const { requests } = await shop.codex(STORY);
  const context = contextPerRound(requests.findLast(({ role }) => role === 'root') as ModelRequest);

  shop.write({ 'AGENTS.md': null });
  await shop.init();
  const section = Buffer.byteLength(shop.read('AGENTS.md'));
  const installed = sizeOf(shop.path('.codex')) + section;
  const packed = JSON.parse(
    (await execa('npm', ['pack', '--dry-run', '--json', '--ignore-scripts'], { cwd: PACKAGE_ROOT })).stdout,
  )[0];
  const seconds = (ms: number) => `${(ms / 1000).toFixed(2)} s`;
  const megabytes = (bytes: number) => `${(bytes / 1e6).toFixed(2)} MB`;
  printTable(
    ['Figure', 'Measured', 'Aim', ''],
    [
      ["The kit's own time per round", seconds(kit - bare - checks), '1.5 s', within(kit - bare - checks, 1500)],
      [`  with its ${COMMANDS} trivial commands in the sandbox`, seconds(kit - bare), '', ''],
      [
        '  a round with the kit, against none',
        `${seconds(kit)} / ${seconds(bare)} = ${(kit / bare).toFixed(1)}×`,
        '',
        '',
      ],
      ['The AGENTS.md section', `${section} bytes`, '3,500', within(section, 3500)],
      [
        "Added to the manager's context per round",
        `${context.join(', ')} bytes`,
        '1,500',
        within(Math.max(...context), 1500),
      ],
      ['Installed in a repository', megabytes(installed), '1.2 MB', within(installed, 1.2e6)],
      ['The npm package, packed and unpacked', `${megabytes(packed.size)}, ${megabytes(packed.unpackedSize)}`, '', ''],
    ],
  );
}
