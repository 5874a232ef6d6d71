// Seeded interleavings of reads, searches, edits, outside writes, compactions and threads. Each thread has a plain
// record of what its model was shown; whenever the ledger reuses, the command is run for real and compared with that.

import assert from 'node:assert/strict';
import { statSync, utimesSync } from 'node:fs';
import { CODEX } from '../../src/hosts/codex/host.ts';
import { toolHooks } from '../../src/loop/tool-calls/hooks.ts';
import { Fixture } from './fixture.ts';
import { SimulatedThread, type Way } from './simulated-thread.ts';
import { standingShell } from './standing-shell.ts';

const FILES = ['a.txt', 'sub/a.txt', 'sub/b c.txt'];
const SEARCHES = ['grep -rn 1 sub', 'grep -n 2 a.txt | head -30', 'grep -c 3 a.txt; grep -r 3 sub | sort'];
const WAYS: Way[] = ['print', 'print', 'print', 'direct', 'direct', 'json', 'drop', 'compute', 'cut'];
const SHOWN: Way[] = ['print', 'direct', 'json'];

export function seeded(seed: number) {
  let state = seed;
  const below = (limit: number): number => {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
    return Math.floor((state / 2 ** 32) * limit);
  };
  return { below, pick: <T>(items: readonly T[]): T => items[below(items.length)] as T };
}

const numbered = (text: string, line: number) => `${String(line).padStart(6)}\t${text}`;

/** A read's command, and the lines that it asks for from a file of `count` lines. */
function readOf(form: number, file: string, from: number, to: number, count: number) {
  const forms: [command: string, first: number, last: number, numbers?: boolean][] = [
    [`cat '${file}'`, 1, count],
    [`sed -n '${from},${to}p' '${file}'`, from, to],
    [`nl -ba "${file}" | sed -n ${from},${to}p`, from, to, true],
    [`head -n ${to} '${file}'`, 1, to],
    [`tail -${to} '${file}'`, count - to + 1, count],
    [`cat -n '${file}' | head -${to} | tail -n +${from}`, from, to, true],
    [`bash -c "cd . && sed -n '${from},\\$p' '${file}'"`, from, count],
  ];
  const [command, first, last, numbers = false] = forms[form % forms.length] as (typeof forms)[0];
  const lines = Array.from({ length: count }, (_, at) => at + 1).filter((line) => line >= first && line <= last);
  return { command, lines, numbers };
}

class Memory {
  /** By file and line: the latest text shown, and the latest shown with its number. */
  readonly plain = new Map<string, string>();
  readonly withNumbers = new Map<string, string>();
  readonly searches = new Map<string, string>();
  /** Lines of each file's latest read, until a warning names the file. */
  readonly unwarned = new Map<string, string[]>();
  /** Files that others have changed since the thread's last call. */
  readonly touched = new Set<string>();
}

export async function runOracle(seed: number, steps: number) {
  const { below, pick } = seeded(seed);
  const tally = { steps, reads: 0, searches: 0, reusedReads: 0, reusedSearches: 0, warnings: 0 };
  let serial = 100_000;
  const newLine = () => `${++serial} ${'text '.repeat(9)}\n`;
  const content = new Map(FILES.map((file) => [file, Array.from({ length: 60 }, newLine)]));
  const former = new Map(content);
  const linesOf = (file: string) => content.get(file) as string[];
  const fixture = new Fixture(Object.fromEntries(FILES.map((file) => [file, linesOf(file).join('')])));
  const shell = standingShell(fixture.env);
  const hooks = toolHooks(fixture.repo, CODEX);
  // Reads that are not reused get their output from `content`, which each reuse checks against the real programs.
  const standIns = new Map<string, string>();
  const run = (command: string, cwd: string) =>
    standIns.has(command) ? { output: standIns.get(command) as string } : shell.run(command, cwd);
  const newAgent = () => ({ thread: new SimulatedThread(hooks, fixture.repo, fixture.dir, run), memory: new Memory() });
  const agents = [newAgent(), newAgent()];
  type Agent = (typeof agents)[0];

  /** An `author` knows what it has replaced, and is owed no warning. */
  function edit(file: string, form: number, author?: Agent): void {
    const old = linesOf(file);
    const at = below(old.length);
    const versions = [
      old.with(at, newLine()),
      old.with(at, newLine()),
      old.length > 60 ? old.toSpliced(at, 1 + below(3)) : old.toSpliced(at, 0, newLine(), newLine()),
      old.length > 70 ? old.slice(0, 50) : [...old, newLine()],
      former.get(file) as string[],
    ];
    former.set(file, old);
    content.set(file, versions[form] as string[]);
    const { atime, mtime } = statSync(fixture.path(file));
    fixture.write({ [file]: linesOf(file).join('') });
    utimesSync(fixture.path(file), atime, mtime);
    for (const { memory } of agents) if (memory !== author?.memory) memory.touched.add(file);
    const replaced = (line: string) => old.includes(line) && !linesOf(file).includes(line);
    author?.memory.unwarned.set(file, author.memory.unwarned.get(file)?.filter((line) => !replaced(line)) ?? []);
  }

  function checkWarnings({ memory }: Agent, context: string, justRead?: string): void {
    const warnings = context.split('\n').filter((line) => /^\[lh\] .* since you saw it/.test(line));
    tally.warnings += warnings.length;
    for (const file of FILES) {
      const warned = warnings.some((line) => line.includes(` ${file}`));
      assert.ok(!warned || memory.touched.has(file), `a warning about ${file}, which has not changed: ${context}`);
      if (warned || file === justRead) memory.unwarned.delete(file);
      const gone = memory.unwarned.get(file)?.find((line) => !linesOf(file).includes(line));
      assert.equal(gone, undefined, `no warning that ${file} has lost a line that was read`);
    }
    memory.touched.clear();
  }

  async function read(agent: Agent, way: Way): Promise<void> {
    const { thread, memory } = agent;
    const file = pick(FILES);
    const workdir = file.startsWith('sub/') && below(2) ? 'sub' : undefined;
    const from = 1 + below(30);
    const name = workdir ? file.slice(4) : file;
    const { command, lines, numbers } = readOf(below(7), name, from, from + below(60), linesOf(file).length);
    const render = (textOf: (line: number) => string | undefined) =>
      lines.map((line) => (numbers ? numbered(String(textOf(line)), line) : textOf(line))).join('');
    const now = render((line) => linesOf(file)[line - 1]);
    standIns.set(command, now);
    const { reused, context, output } = await thread.shell(command, way, workdir);
    standIns.clear();
    tally.reads++;
    checkWarnings(agent, context, file);
    if (reused) {
      tally.reusedReads++;
      const real = await shell.run(command, fixture.path(workdir ?? '.'));
      const remembered = render((line) => memory.plain.get(`${file}:${line}`));
      assert.deepEqual(real, { output: remembered, exitCode: 0 }, `wrong reuse of ${command}`);
      if (numbers)
        assert.equal(
          real.output,
          render((line) => memory.withNumbers.get(`${file}:${line}`)),
        );
      assert.equal(real.output, now);
      assert.ok(way !== 'compute' && output.startsWith('[lh] ') && output.length * 3 < now.length);
    } else if (SHOWN.includes(way)) {
      for (const shown of numbers ? [memory.plain, memory.withNumbers] : [memory.plain]) {
        for (const line of lines) shown.set(`${file}:${line}`, linesOf(file)[line - 1] as string);
      }
      memory.unwarned.set(
        file,
        lines.map((line) => linesOf(file)[line - 1] as string),
      );
    }
  }

  async function search(agent: Agent, way: Way): Promise<void> {
    const command = pick(SEARCHES);
    const { reused, output, context } = await agent.thread.shell(command, way);
    const sorted = (text = '') => text.split('\n').sort();
    tally.searches++;
    checkWarnings(agent, context);
    if (reused) {
      tally.reusedSearches++;
      const real = await shell.run(command, fixture.repo);
      assert.deepEqual(sorted(real.output), sorted(agent.memory.searches.get(command)), `wrong reuse of ${command}`);
      assert.ok(way !== 'compute' && real.exitCode === 0);
    } else if (SHOWN.includes(way)) agent.memory.searches.set(command, output);
  }

  async function retype(agent: Agent, file: string): Promise<void> {
    const old = linesOf(file);
    former.set(file, old);
    content.set(file, old.with(below(old.length), newLine()));
    for (const { memory } of agents) memory.touched.add(file);
    // Having typed every line, it is owed no word of any earlier change either.
    agent.memory.touched.delete(file);
    agent.memory.unwarned.set(file, linesOf(file));
    checkWarnings(agent, (await agent.thread.shell(`cat > '${file}' <<'EOF'\n${linesOf(file).join('')}EOF`)).context);
  }

  try {
    for (let step = 0; step < steps; step++) {
      const agent = pick(agents);
      const file = pick(FILES);
      const roll = below(200);
      if (roll < 148) await read(agent, pick(WAYS));
      else if (roll < 176) await search(agent, pick(WAYS));
      else if (roll < 187) edit(file, below(5));
      else if (roll < 190) await retype(agent, file);
      else if (roll < 194) {
        checkWarnings(agent, await agent.thread.patch(`Update File: ${file}`, () => edit(file, below(5), agent)));
      } else if (roll < 197) fixture.write({ 'sub/new.txt': fixture.exists('sub/new.txt') ? null : '1 3\n' });
      else if (roll < 199) {
        await agent.thread.compact(pick(['hook', 'transcript'] as const));
        agent.memory = new Memory();
      } else agents[below(2)] = newAgent();
    }
    assert.ok(!fixture.exists('.git/lh/faults.jsonl'));
    return tally;
  } finally {
    shell.close();
  }
}
