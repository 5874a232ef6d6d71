import { join } from 'node:path';
import { audit } from '../../src/audit/audit.ts';
import { rehearse } from '../../src/audit/rehearsal.ts';
import type { AuditRules } from '../../src/audit/rules.ts';
import { readPolicy, requirePolicy } from '../../src/config/policy.ts';
import { keep } from '../../src/git/checkpoints.ts';
import { snapshot } from '../../src/git/snapshot.ts';
import { workspaceSandbox } from '../../src/hosts/codex/sandbox.ts';
import { acceptCriteria } from '../../src/journal/criteria.ts';
import type { Base, Command } from '../../src/journal/results.ts';
import { findProject } from '../../src/project/project.ts';
import { configureCommands } from '../../src/system/environment.ts';
import { onPath } from '../../src/system/search-path.ts';
import type { Auditor } from '../../src/workspace/auditor.ts';
import { loadTests } from '../../src/workspace/results/lists.ts';
import { titleOf } from '../../src/workspace/results/tests.ts';
import { runCommand } from '../../src/workspace/run/command.ts';
import { enterEnvironment } from './environment.ts';
import { type Files, Fixture } from './fixture.ts';
import { policyFile as sectionWith } from './recorded-run.ts';
import { scratch } from './scratch.ts';

export const has = (program: string): boolean => onPath(program);

export const policyFile = (policy: object): string => sectionWith(JSON.stringify(policy));

export interface RoundOptions {
  accept?: string[];
  waive?: string[];
  scope?: string[];
  /** Whether `accept` passed with no work done. */
  passedBefore?: boolean;
}

/** The benchmarks use a bench too. */
const vitest = process.env.VITEST ? await import('vitest') : undefined;

export class Bench extends Fixture {
  auditor!: Auditor;
  base!: Base;
  byproducts: string[] = [];
  /** Gives this process its own environment back. A bench that a test has made does so when the test ends. */
  leave!: () => void;

  /** The auditor runs in this process, so this process takes on the fixture's environment. */
  static async of(files: Files, name = 'my repo'): Promise<Bench> {
    const bench = new Bench(files, name);
    // A temporary folder of its own, so that the build caches go with the scratch root.
    bench.leave = enterEnvironment({ ...bench.env, TMPDIR: scratch() });
    if (vitest?.TestRunner.getCurrentTest()) vitest.onTestFinished(bench.leave);
    configureCommands({});
    const project = await findProject(bench.repo);
    bench.auditor = {
      project,
      sandbox: (argv) => [...argv],
      logs: join(project.repo.privateDir, 'logs'),
      turn: null,
    };
    return bench;
  }

  /** From here on, commands run in Codex's sandbox. */
  confine(): this {
    this.auditor.sandbox = workspaceSandbox(this.repo, { network: false });
    return this;
  }

  get policy() {
    return requirePolicy(readPolicy(this.repo));
  }

  /** One command, with a "status title" line for each of its tests. */
  async run(run: string, more: Partial<Command> = {}) {
    const result = await runCommand(this.auditor, { kind: 'check', name: 'test', run, dir: '', timeout: 150, ...more });
    const list = loadTests(this.auditor.logs, result).map((test) => `${test.status} ${titleOf(test)}`);
    return { ...result, list: list.sort() };
  }

  /** Makes the working tree the checkpoint, and measures the checks on it. */
  async checkpoint(): Promise<this> {
    this.commit();
    const { repo } = this.auditor.project;
    const kept = await keep(repo, (await snapshot(repo)).tree, { run: 'test', label: 'baseline' });
    const unmeasured = { ...kept, checks: [], measured: false };
    const { measured } = await rehearse(this.auditor, { ...this.rules(), base: unmeasured });
    this.base = { ...kept, checks: measured?.checks ?? [], rewritten: measured?.rewritten, measured: true };
    this.byproducts = measured?.byproducts ?? [];
    return this;
  }

  rules({ accept = [], waive = [], scope = [], passedBefore = false }: RoundOptions = {}): AuditRules {
    const { policy, base, byproducts } = this;
    const conditions = accept.map((text) => ({ type: 'run' as const, text }));
    const criteria = acceptCriteria(conditions, { round: 1, dir: '', spoken: 0 });
    const waivers = waive.map((subject) => ({ subject, reason: 'asked for' }));
    const round = { held: [], passedBefore, detected: null };
    return { base, policy, adopted: [], criteria, scope, waivers, dir: '', byproducts, round };
  }

  /** Audits these changes to the checkpoint, and takes them back. */
  async round(changes: Files, options: RoundOptions = {}) {
    const rules = this.rules(options);
    this.write(changes);
    try {
      const result = await audit(this.auditor, rules);
      return { ...result, reasons: result.failures.map(({ text }) => text) };
    } finally {
      this.git('checkout', '-q', '.');
      this.git('clean', '-qfd');
    }
  }
}
