// Runs tests on code that was broken on purpose, in a workspace.

import { createHash } from 'node:crypto';
import type { Command } from '../../journal/results.ts';
import { commandOf, identityOf } from '../../journal/results.ts';
import type { TestCase } from '../../toolchains/formats/report.ts';
import { wordingOf } from '../../toolchains/lookup.ts';
import type { ScratchCopy, TestSelection } from '../../workspace/copy/scratch-copy.ts';
import type { Observed } from '../../workspace/results/lists.ts';
import { observe } from '../../workspace/results/lists.ts';
import { keepForReuse, reusable } from '../../workspace/results/reuse.ts';
import { hasRun, passingTitles, titleOf } from '../../workspace/results/tests.ts';
import { Workspace } from '../../workspace/workspace.ts';
import { unsharedFailures } from '../judge/comparison.ts';
import { isTestFile } from '../judge/test-files.ts';
import type { Facts } from '../stage.ts';
import type { MeasuredStatement, NewFile, TestReach } from './statement.ts';

/** `unknown`: it did not compile, or the tests do not work in a copy. */
export interface TrialOutcome {
  is: 'caught' | 'survived' | 'unknown';
  /** What the failing tests said. */
  said?: string;
}

export interface Breakage {
  /** Each takes the place of the text between `from` and `to`. */
  edits: { file: NewFile; from: number; to: number; text: string }[];
  reach: TestReach[];
  needsBuild: boolean;
}

const UNKNOWN: TrialOutcome = { is: 'unknown' };

function textsOf({ edits }: Breakage): Map<NewFile, string> {
  const texts = new Map<NewFile, string>();
  for (const { file, from, to, text } of edits.toSorted((one, other) => other.from - one.from)) {
    const now = texts.get(file) ?? file.text;
    texts.set(file, now.slice(0, from) + text + now.slice(to));
  }
  return texts;
}

const testsIn = ({ command, files }: TestReach): TestCase[] =>
  command.list.filter(({ file }) => files?.includes(file) ?? true);

function selectionOf({ command, files }: TestReach): TestSelection {
  const listed = files ? [...new Set(command.list.map(({ file }) => file))] : [];
  return {
    leftOut: listed.filter((path) => isTestFile(path) && !files?.includes(path) && !command.run.includes(path)),
  };
}

/** Leaves out a command whose tests the ones before it have run. */
function distinct(reach: TestReach[]): TestReach[] {
  const seen = new Set<string>();
  return reach.filter((each) => {
    const titles = testsIn(each).map(titleOf);
    const addsOne = titles.length === 0 || titles.some((title) => !seen.has(title));
    for (const title of titles) seen.add(title);
    return addsOne;
  });
}

/** A runner's exit code may be that of a linter after it, or of a threshold for coverage, so its tests decide. */
function outcomeOf(now: Observed, sound: Observed): TrialOutcome {
  if (now.outcome === 'timeout') return { is: 'caught', said: 'timed out' };
  if (now.outcome === 'unconfined') return UNKNOWN;
  const failing = unsharedFailures(now.list, sound.list);
  const said = [now.excerpt, ...failing.map(({ message }) => message)].join('\n');
  if (failing.some(({ status }) => status === 'failed')) return { is: 'caught', said };
  if (now.outcome === 'pass' || (now.list.some(hasRun) && failing.length === 0 && !now.gap)) return { is: 'survived' };
  const didNotCompile =
    now.errors || wordingOf('uncompiled').some((sign) => sign.test(said)) || (sound.tests && !now.tests);
  return didNotCompile ? UNKNOWN : { is: 'caught', said };
}

export class Trials implements Disposable {
  /** The time taken so far. A run that is reused counts as it did at first. */
  ms = 0;
  private readonly space: ScratchCopy;
  private readonly broken = new Set<NewFile>();
  private readonly controls = new Map<string, Observed | undefined>();
  /** How long each command takes in the copy. Undefined for one that does not work there. */
  private readonly paces = new Map<string, number | undefined>();
  /** The tests that are known to pass there. */
  private readonly passed = new Set<string>();
  private builtFrom: string | undefined;

  constructor(private readonly facts: Facts) {
    const { auditor, tree, changes } = facts;
    const paths = changes.map(({ path }) => path);
    this.space = Workspace.open(auditor, {
      tree,
      paths,
      overlay: ['dependencies', 'local-files', 'outputs'],
      forMutants: true,
    });
  }

  [Symbol.dispose](): void {
    this.space[Symbol.dispose]();
  }

  /** With `mayHang`, the tests first run on the sound code, which tells how long to wait for them. */
  async try(breakage: Breakage, mayHang = true): Promise<TrialOutcome> {
    const { needsBuild } = breakage;
    const texts = textsOf(breakage);
    // What is no UTF-8 would not be written back as it was.
    if ([...texts.values()].some((text) => text.includes('\uFFFD'))) return UNKNOWN;
    let outcome: TrialOutcome = breakage.reach.length > 0 ? { is: 'survived' } : UNKNOWN;
    for (const reach of distinct(breakage.reach)) {
      const id = identityOf(reach.command);
      if (mayHang && !this.paces.has(id)) this.paces.set(id, (await this.control(reach, needsBuild))?.ms);
      const pace = mayHang ? this.paces.get(id) : Number.POSITIVE_INFINITY;
      const timeout = Math.min(reach.command.timeout, 4 + Math.ceil((3 * (pace ?? 0)) / 1000));
      const now =
        pace === undefined
          ? undefined
          : await this.run({ ...commandOf(reach.command), timeout }, texts, reach, needsBuild);
      const found = now ? outcomeOf(now, reach.command) : UNKNOWN;
      if (now && found.is === 'caught' && (await this.isItsDoing(now, reach, needsBuild))) return found;
      if (found.is !== 'survived') outcome = UNKNOWN;
    }
    return outcome;
  }

  /** A test may fail, or be slow, just for being in a copy. */
  private async isItsDoing(now: Observed, reach: TestReach, needsBuild: boolean): Promise<boolean> {
    if (now.list.some((test) => test.status === 'failed' && this.passed.has(titleOf(test)))) return true;
    const sound = await this.control(reach, needsBuild);
    return sound !== undefined && (now.outcome !== 'timeout' || 2 * sound.ms < now.timeout * 1000);
  }

  /** The tests on the sound code, if they work in the copy. */
  private async control(reach: TestReach, needsBuild: boolean): Promise<Observed | undefined> {
    const key = JSON.stringify([identityOf(reach.command), reach.files, needsBuild]);
    if (!this.controls.has(key)) {
      const result = await this.run(commandOf(reach.command), new Map(), reach, needsBuild);
      const works = result && outcomeOf(result, reach.command).is === 'survived';
      this.controls.set(key, works ? result : undefined);
      for (const title of works ? passingTitles(result.list) : []) this.passed.add(title);
    }
    return this.controls.get(key);
  }

  private async run(
    command: Command,
    texts: Map<NewFile, string>,
    reach: TestReach,
    needsBuild: boolean,
  ): Promise<Observed | undefined> {
    const { auditor, tree } = this.facts;
    const only = selectionOf(reach);
    const version = JSON.stringify([...texts].map(([{ path }, text]) => [path, text]));
    const key = createHash('sha256')
      .update(JSON.stringify(['trial', version, only, needsBuild]))
      .digest('hex');
    const earlier = reusable(auditor, tree, command, key);
    if (earlier) {
      this.ms += earlier.ms;
      return observe(auditor.logs, earlier);
    }

    const began = Date.now();
    for (const file of texts.keys()) this.broken.add(file);
    for (const file of this.broken) this.space.write(file.path, texts.get(file) ?? file.text);
    const build = needsBuild && this.builtFrom !== version ? auditor.build : undefined;
    const built = build && (await this.space.run(build, { only }));
    if (build) this.builtFrom = built?.exitCode === 0 ? version : undefined;
    const result = build && this.builtFrom === undefined ? undefined : await this.space.run(command, { only });
    this.ms += Date.now() - began;
    if (result) keepForReuse(auditor, tree, [{ ...result, ...command, ms: Date.now() - began }], key);
    return result && observe(auditor.logs, result);
  }
}

/** Makes each of these statements fail any test that runs it. That shows what coverage cannot see. */
export function canaryFor(statements: MeasuredStatement[], reach: TestReach[]): Breakage {
  const edits = statements.flatMap(({ file, canary }) =>
    canary ? { file, from: canary.at, to: canary.at, text: canary.text } : [],
  );
  return { edits, reach: edits.length > 0 ? reach : [], needsBuild: true };
}
