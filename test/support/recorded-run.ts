// A run in a real repository, recorded straight into the journal: for tests of what comes after the rounds.
import { execFileSync } from 'node:child_process';
import { lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { admitWaived, recordWithheld } from '../../src/audit/stages/withheld.ts';
import { type Contract, parseContract } from '../../src/config/contract.ts';
import { policyDigest, readPolicy, requirePolicy } from '../../src/config/policy.ts';
import { keep } from '../../src/git/checkpoints.ts';
import { commitOf } from '../../src/git/commits.ts';
import { snapshot } from '../../src/git/snapshot.ts';
import { noteIgnored } from '../../src/git/withholding.ts';
import { newDoneCriteria } from '../../src/journal/criteria.ts';
import type { RunEvent } from '../../src/journal/events.ts';
import type { Audit } from '../../src/journal/results.ts';
import { nextRoundNumber, type Run } from '../../src/journal/state.ts';
import { findProject, type Project } from '../../src/project/project.ts';
import { takeBaseline } from '../../src/recovery/baseline.ts';
import { applyRollback, planUndo } from '../../src/recovery/rollback.ts';
import { identify } from '../../src/system/liveness.ts';
import { type Files, Fixture } from './fixture.ts';

export const policyFile = (yaml: string): string =>
  `<!-- lh-codex-kit:begin -->\n\`\`\`yaml lh-policy\n${yaml}\n\`\`\`\n<!-- lh-codex-kit:end -->\n`;

const auditOf = (tree: string, passes: boolean): Audit => ({
  ...{ tree, changes: [], changed: 0, results: [], flags: [], byproducts: [] },
  failures: passes ? [] : [{ text: 'accept failed' }],
});

export class RecordedRun {
  private constructor(
    readonly fixture: Fixture,
    readonly project: Project,
    readonly id: string,
  ) {}

  /** Opens a run in a new repository with these files, or on a fixture's tree as it is. */
  static async open(source: Files | Fixture = {}, cwd = '.'): Promise<RecordedRun> {
    const fixture = source instanceof Fixture ? source : new Fixture(source);
    const project = await findProject(fixture.path(cwd));
    const id = project.store.newId();
    await project.store.open({
      ...{ type: 'opened', id, goal: 'The goal', request: 'Do it', earlier: [], dir: '', branch: 'main', flags: [] },
      ...{ head: await commitOf(project.repo, 'HEAD') },
      policy: requirePolicy(readPolicy(project.root)),
      baseline: await keep(project.repo, await takeBaseline(project), { run: id, label: 'baseline' }),
      done: newDoneCriteria([{ type: 'run', text: 'true' }], [], 0, { round: 0, dir: '', spoken: 0 }),
    });
    return new RecordedRun(fixture, project, id);
  }

  get state(): Run {
    return this.project.store.latest() as Run;
  }

  record(...events: RunEvent[]): Promise<Run> {
    return this.project.store.record(this.id, ...events);
  }

  async save(label: string) {
    const { repo } = this.project;
    const { base } = this.state;
    return keep(repo, (await snapshot(repo, base.tree)).tree, { run: this.id, label, parent: base.commit });
  }

  /** Starts a round whose session is this process, and so alive. */
  start(rules: Partial<Contract> = {}): Promise<Run> {
    const n = nextRoundNumber(this.state);
    const contract = { ...parseContract(`step: Step ${n}\naccept:\n  - run: check ${n}\n`), ...rules };
    const turn = { session: 's', id: 't', dir: '', host: identify(process.pid) };
    return this.record(
      { type: 'sealed', seal: { contract, name: `e${n}`, turn, flags: [] }, byproducts: [] },
      { type: 'started', agent: `a${n}`, transcript: null, deadline: Date.now() + 3_600_000 },
    );
  }

  async round(verdict: 'pass' | 'fail', work: Files | (() => void), rules?: Partial<Contract>): Promise<void> {
    const { repo } = this.project;
    await noteIgnored(repo);
    const n = (await this.start(rules)).round?.n as number;
    if (typeof work === 'function') work();
    else this.fixture.write(work);
    const { base } = this.state;
    const waived = { dir: '', waivers: rules?.waivers ?? [] };
    await admitWaived(repo, waived);
    const seen = await snapshot(repo, base.tree);
    const withheld = await recordWithheld(repo, seen);
    const saved = await keep(repo, seen.tree, { run: this.id, label: `round-${n}`, parent: base.commit });
    const audit = { ...auditOf(saved.tree, verdict === 'pass'), ...(withheld.length > 0 && { withheld }) };
    await this.record({ type: 'ended', n, verdict, reasons: [], audit, saved, strike: false });
  }

  async endTurn(): Promise<void> {
    const { tree } = await snapshot(this.project.repo, this.state.base.tree);
    await this.record({ type: 'turn-ended', left: { tree, policy: policyDigest(this.project.root) } });
  }

  async complete(): Promise<void> {
    const { tree, commit } = this.state.base;
    await this.record(
      { type: 'final-audit', audit: auditOf(tree, true) },
      { type: 'completed', checkpoint: { tree, commit } },
    );
  }
}

/** Every file and link below `root`, read without git: its bytes, and whether it is executable. Names are raw. */
export function filesOf(root: string, below = ''): Record<string, string> {
  const at = (raw: string) => Buffer.concat([Buffer.from(`${root}/`), Buffer.from(raw, 'latin1')]);
  const names = readdirSync(at(below), 'latin1').filter((name) => name !== '.git' && name !== '.lh-state');
  return Object.fromEntries(
    names.flatMap((name) => {
      const path = below + name;
      const stats = lstatSync(at(path));
      if (stats.isDirectory()) return Object.entries(filesOf(root, `${path}/`));
      if (stats.isSymbolicLink()) return [[path, `-> ${readlinkSync(at(path), 'latin1')}`]];
      return [[path, `${stats.mode & 0o100 ? '(x) ' : ''}${readFileSync(at(path), 'latin1')}`]];
    }),
  );
}

/** The same for a git tree. */
export function filesOfTree({ repo, env }: Fixture, tree: string): Record<string, string> {
  const git = (...args: string[]) => execFileSync('git', args, { cwd: repo, env, encoding: 'latin1' });
  const marks: Record<string, string> = { '100644': '', '100755': '(x) ', '120000': '-> ' };
  const entries = [...git('ls-tree', '-r', '-z', tree).matchAll(/(\d+) \w+ (\w+)\t([^\0]*)\0/g)];
  return Object.fromEntries(
    entries.map(([, mode = '', blob = '', path]) => [path, marks[mode] + git('cat-file', 'blob', blob)]),
  );
}

export const undoRollback = async (project: Project) => applyRollback(project, await planUndo(project));
