// Writes a run's journal, logs and checkpoints without Codex, for tests of what reads them.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Contract } from '../../src/config/contract.ts';
import { parsePolicy } from '../../src/config/policy.ts';
import { keep } from '../../src/git/checkpoints.ts';
import { snapshot } from '../../src/git/snapshot.ts';
import type { Worker } from '../../src/hosts/worker.ts';
import type { Review, RunEvent, Turn, Used } from '../../src/journal/events.ts';
import type { Audit, CommandResult, TestTally } from '../../src/journal/results.ts';
import { findProject } from '../../src/project/project.ts';
import { ArtifactFolder } from '../../src/workspace/results/artifact-folder.ts';
import type { Files, Fixture } from './fixture.ts';

export interface RoundSketch {
  step?: string;
  /** Written to the repository, and saved as the round's tree. */
  files?: Files;
  /** Fails the round. */
  failure?: string;
  /** What that failure names only the first few of. */
  items?: string[];
  flags?: string[];
  tests?: Partial<TestTally>;
  log?: string;
  claim?: string;
  /** What the check leaves in $LH_ARTIFACTS. */
  left?: Record<string, Buffer>;
  contract?: Partial<Contract>;
  turn?: Partial<Turn>;
  /** Its executor. */
  by?: Worker;
}

let turns = 0;

export function used(role: Used['role'], round: number | null, by?: Worker, turn = `turn-${++turns}`): Used {
  return { type: 'used', role, round, by, turn, tokens: 100, seconds: 1 };
}

export async function sketchRun(fixture: Fixture, goal = 'Make the files', request = `Please: ${goal}`) {
  const { repo, store } = await findProject(fixture.repo);
  const id = store.newId();
  const save = async (label: string) => keep(repo, (await snapshot(repo)).tree, { run: id, label });
  const baseline = await save('baseline');
  const origin = { kind: 'done', round: 0, dir: '', spoken: 0 } as const;
  await store.open({
    ...{ type: 'opened', id, goal, request, baseline, earlier: [], dir: '', branch: 'main', flags: [] },
    policy: parsePolicy('checks: [npm test]'),
    done: [
      { ...origin, id: 'd1', type: 'run', text: 'npm test' },
      { ...origin, id: 'd2', type: 'judge', text: 'The README explains it' },
    ],
  });
  let [n, logs, folders, saved] = [0, 0, 0, baseline];

  function keepFiles(files: RoundSketch['left'] = {}) {
    const folder = new ArtifactFolder(store.logs(id), `files-${++folders}`);
    for (const [name, content] of Object.entries(files)) folder.add(name, () => content);
    return folder.record();
  }

  function auditOf({
    files = {},
    failure,
    items,
    flags = [],
    tests,
    left,
    log = 'All is well.\n',
  }: RoundSketch): Audit {
    const result: CommandResult = {
      ...{ kind: 'check', name: 'test', run: 'npm test', dir: '', timeout: 600, ms: 1200, excerpt: '' },
      ...(failure ? { outcome: 'fail', exitCode: 1 } : { outcome: 'pass', exitCode: 0 }),
      log: `check-${++logs}.log`,
      tests: tests && { passed: 0, failed: 0, skipped: 0, failing: [], ...tests },
      artifacts: keepFiles(left),
    };
    mkdirSync(store.logs(id), { recursive: true });
    writeFileSync(join(store.logs(id), result.log), log);
    const failures = failure ? [{ text: failure, items, evidence: log.slice(-900), log: result.log }] : [];
    const changed = Object.keys(files).length;
    return { tree: saved.tree, changes: [], changed, results: [result], failures, flags, byproducts: [] };
  }

  function starting(sketch: RoundSketch, deadline = Date.now() + 3_600_000): RunEvent[] {
    const { step = `Step ${n + 1}`, contract } = sketch;
    const rules = { replaces: false, done: [], scope: [], context: [], waivers: [], retire: [] };
    const whole: Contract = { ...rules, step, accept: [{ type: 'run', text: 'npm test' }], ...contract };
    const turn = { session: 'session', id: 'turn', dir: '', host: null, ...sketch.turn };
    return [
      { type: 'sealed', seal: { contract: whole, name: `step_${++n}`, turn, flags: [] }, byproducts: [] },
      { type: 'started', agent: `agent-${n}`, transcript: null, deadline },
    ];
  }

  const record = (...events: RunEvent[]) => store.record(id, ...events);
  return {
    id,
    store,
    record,
    auditOf,
    keepFiles,
    /** Starts a round and leaves it running. */
    start: (sketch: RoundSketch = {}, deadline?: number) => record(...starting(sketch, deadline)),
    review({ verdict, artifacts, by }: Pick<Review, 'verdict' | 'artifacts'> & { by?: Worker }) {
      const subject = { scope: 'final', tree: saved.tree } as const;
      return record(
        { type: 'review-started', agent: `reviewer-${++turns}`, transcript: null, subject },
        { type: 'reviewed', review: { ...subject, verdict, findings: [], artifacts } },
        ...(by ? [used('reviewer', null, by)] : []),
      );
    },
    async rounds(...sketches: RoundSketch[]) {
      const events: RunEvent[] = [];
      for (const sketch of sketches) {
        const { files, failure, claim = 'Done.' } = sketch;
        events.push(...starting(sketch));
        if (files) fixture.write(files);
        if (files) saved = await save(`${failure ? 'attempt' : 'round'}-${n}`);
        const outcome = failure ? { verdict: 'fail' as const, reasons: [failure] } : { verdict: 'pass' as const };
        events.push({ type: 'ended', n, reasons: [], ...outcome, claim, audit: auditOf(sketch), saved, strike: false });
        if (sketch.by) events.push(used('executor', n, sketch.by));
      }
      await record(...events, { type: 'turn-ended', left: null });
    },
  };
}
