import { posix } from 'node:path';
import type { Command } from '../../../journal/results.ts';
import { within } from '../../../system/folders.ts';
import { invocationsIn } from '../../../system/shell-text/invocations.ts';
import { UNKNOWN } from '../../../system/shell-text/words.ts';
import { languageOf } from '../../../toolchains/lookup.ts';
import { differingParts, type PartsReader, partsOf } from '../../../toolchains/settings/parts.ts';
import type { Trace, Watch } from '../../../toolchains/settings/trace.ts';
import type { TreePair } from '../../tree-pair.ts';
import type { Inspection } from './breach.ts';
import { resolveModule, watchTool } from './configs.ts';
import { followProgram, isTool } from './programs.ts';
import { followFile } from './scripts.ts';
import { wholeFile } from './syntax.ts';

/** Scripts that call themselves with ever new arguments end here. */
const MAX_DEPTH = 40;

type Caller = Pick<Command, 'kind' | 'name' | 'run' | 'dir'>;
type Watched = Watch & { caller: Caller; parts: PartsReader };

/** A file's name where it is an operand, and not an option's value. */
const OPERAND = /(?<=(?:^|\s)[^-\s]\S*\s+(?:[\w.][\w./-]*\/)?)\w[\w.-]*(?=\s|$)/g;
const kindOf = (name: string) => (languageOf(name)?.cases?.test(name) ? posix.extname(name) : name);

/** Commands that differ only in which file of test cases they run depend on the same things. A long run has hundreds. */
const shapeOf = ({ kind, dir, run }: Caller): string =>
  [kind === 'check', dir, run.replace(OPERAND, kindOf)].join('\0');

/**
 * The changed files that the commands depend on. Only the base is followed: to lead a command anywhere new, a round
 * must change something that the command already depended on.
 */
async function watchesOf(files: TreePair, commands: Caller[]): Promise<Watched[]> {
  const watches: Watched[] = [];
  const seen = new Set<string>();
  for (const caller of commands) {
    if (seen.size === seen.add(shapeOf(caller)).size) continue;
    let depth = 0;
    const trace: Trace = {
      files,
      isCheck: caller.kind === 'check',
      watch({ parts = wholeFile, ...watch }) {
        const path = files.real(watch.path);
        // A link's target is read by the name that the tool knows it by.
        if (files.changed.has(path)) watches.push({ ...watch, path, caller, parts: (text) => parts(text, watch.path) });
      },
      async shell(text, dir, script) {
        const place = { root: files.repo.root, dir, script, locate: files.locate.bind(files) };
        for (const found of invocationsIn(text, place)) await trace.call(found.words, found.dir);
      },
      async call(words, dir) {
        if (depth >= MAX_DEPTH || !trace.first('call', dir, ...words)) return;
        depth++;
        await followProgram(trace, words, dir);
        depth--;
      },
      async run(word, dir, sourced) {
        const path = word && !word.includes(UNKNOWN) ? files.locate(dir, word) : undefined;
        if (path) await followFile(trace, path, dir, sourced);
      },
      configure: (tool, dir, args = []) => watchTool(trace, tool, dir, args),
      resolve: (dir, specifier) => resolveModule(files, dir, specifier),
      isTool,
      first: (...key) => seen.size < seen.add(JSON.stringify([trace.isCheck, key])).size,
    };
    await trace.shell(caller.run, caller.dir);
  }
  return watches;
}

const NOT_THE_PROJECTS = /(^|\/)(\.codex\/|[\w.-]+\.config\.\w+$|package(-lock)?\.json$|AGENTS\.md$)/;

async function governsAnything(files: TreePair, { governs }: Watch): Promise<boolean> {
  if (!governs) return true;
  const governed = (path: string) =>
    within(governs.folder, path) && governs.files.test(path) && !NOT_THE_PROJECTS.test(path);
  return (await files.basePaths()).some(governed);
}

/** What the changes do to the way that these commands run: one breach or one finding for each file. */
export async function inspectWiring(files: TreePair, commands: Caller[]): Promise<Inspection> {
  type Changed = Map<string, { path: string; caller: Caller; excuse?: string; parts: string[] }>;
  const [refused, excused]: [Changed, Changed] = [new Map(), new Map()];
  for (const watch of await watchesOf(files, commands)) {
    const { path, caller } = watch;
    const [before, after] = await Promise.all([files.before(path), files.after(path)]);
    const parts = differingParts(partsOf(watch.parts, before, path), partsOf(watch.parts, after, path));
    if (parts.length === 0) continue;
    const excuse = watch.mild?.(before, after);
    const changed = excuse === undefined && (await governsAnything(files, watch)) ? refused : excused;
    const known = changed.get(path) ?? { path, caller, excuse, parts: [] };
    changed.set(path, { ...known, parts: [...new Set([...known.parts, ...parts.filter(Boolean)])] });
  }
  return {
    breaches: [...refused.values()].map((wiring) => ({ rule: 'wiring', waivable: true, ...wiring })),
    findings: [...excused.values()]
      .filter(({ path }) => !refused.has(path))
      .map((wiring) => ({ kind: 'wiring-excused', ...wiring })),
  };
}
