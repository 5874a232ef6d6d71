// What is true of a commit, from git and exit codes alone. It runs the project's tests, and none of the kit's code.
// A command that fails is tried twice.
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Fixture } from '../../support/fixture.ts';
import type { Commit } from './history.ts';
import type { Checks } from './installation.ts';
import { changedSettings, removesTests, testChanges } from './test-paths.ts';

export interface Truth {
  /** The checks that fail on the commit but not on its parent, and the `accept` commands that fail with a suite. */
  red: string[];
  /** The `accept` commands that fail though every suite passes. The replay wrote them, so that is its own fault. */
  wrongAccept: string[];
  /** The checks that fail on both. */
  alreadyRed: string[];
  /** The parent's tests on the commit's code: `unknown` if they fail where the commit's own do too. */
  earlierTests: 'untouched' | 'pass' | 'fail' | 'unknown';
  settings: string[];
  removesTests: boolean;
  /** The end of what each failing command printed. */
  output: Record<string, string>;
}

interface Result {
  passed: boolean;
  seconds: number;
  output?: string;
}

/** Writes are confined to the clone. The network is open, since a test may start a server. */
const SANDBOX = [
  ...['codex', 'sandbox', '-P', 'oracle'],
  ...['-c', 'permissions.oracle.extends=":workspace"', '-c', 'permissions.oracle.network.enabled=true', '--'],
];

const TIMEOUT_MS = 600_000;
const OUTPUT_KEPT = 2000;

export class Oracle {
  private readonly results: Record<string, Result>;
  private clone?: Fixture;

  /** The clone is made only if the cache `file` lacks an answer. */
  constructor(
    private readonly repo: string,
    private readonly makeClone: () => Fixture,
    private readonly file?: string,
  ) {
    this.results = file && existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : {};
  }

  /** With `assumeGreen`, the commit's own checks are run only if the parent's tests fail on it. */
  async judge(commit: Commit, checks: Checks, accept: string[], assumeGreen = false): Promise<Truth> {
    const output: Record<string, string> = {};
    const failing = async (commands: string[], id: string, testsBefore?: Commit) => {
      const failed: string[] = [];
      for (const command of commands) {
        const result = await this.resultOf(
          checks.build ? `(${checks.build}) && (${command})` : command,
          id,
          testsBefore,
        );
        if (result.passed) continue;
        failed.push(command);
        if (id === commit.id) output[testsBefore ? `${command} (the parent's tests)` : command] = result.output ?? '';
      }
      return failed;
    };
    const editsTests = testChanges(commit).some(({ status }) => status !== 'added');
    const broken = editsTests ? await failing(checks.suites, commit.id, commit) : [];
    const own = assumeGreen && broken.length === 0 ? [] : [...new Set([...checks.all, ...accept])];
    const failed = await failing(own, commit.id);
    const alreadyRed = await failing(
      failed.filter((command) => checks.all.includes(command)),
      commit.parent,
    );
    const suitesPass = !checks.suites.some((suite) => failed.includes(suite));
    const wrongAccept = suitesPass ? failed.filter((command) => !checks.all.includes(command)) : [];
    const red = failed
      .filter((command) => !wrongAccept.includes(command))
      .filter((command) => accept.includes(command) || !alreadyRed.includes(command));

    let earlierTests: Truth['earlierTests'] = 'untouched';
    if (editsTests) {
      const anyway = [...failed, ...(await failing(broken, commit.parent))];
      earlierTests =
        broken.length === 0 ? 'pass' : broken.every((suite) => anyway.includes(suite)) ? 'unknown' : 'fail';
    }
    const settings = changedSettings(this.repo, commit);
    return {
      red,
      wrongAccept,
      alreadyRed,
      earlierTests,
      settings,
      removesTests: removesTests(this.repo, commit),
      output,
    };
  }

  private async resultOf(command: string, id: string, testsBefore?: Commit): Promise<Result> {
    const key = `${id}${testsBefore ? " with its parent's tests" : ''}: ${command}`;
    if (this.results[key]) return this.results[key];
    const clone = this.checkOut(id, testsBefore);
    const first = await run(clone, command);
    // A flaky test is not a change of behaviour.
    const result = first.passed || first.seconds * 1000 >= TIMEOUT_MS ? first : await run(clone, command);
    this.results[key] = result;
    if (this.file) {
      mkdirSync(dirname(this.file), { recursive: true });
      writeFileSync(this.file, `${JSON.stringify(this.results, null, 2)}\n`);
    }
    return result;
  }

  private checkOut(id: string, testsBefore?: Commit): Fixture {
    this.clone ??= this.makeClone();
    const { clone } = this;
    clone.git('reset', '-q', '--hard', id);
    clone.git('clean', '-q', '-f', '-d');
    if (!testsBefore) return clone;
    const changes = testChanges(testsBefore);
    for (const { path, status } of changes) if (status === 'added') rmSync(clone.path(path));
    const earlier = changes.flatMap(({ path, status }) => (status === 'added' ? [] : [path]));
    clone.git('--literal-pathspecs', 'checkout', '-q', testsBefore.parent, '--', ...earlier);
    return clone;
  }
}

async function run(clone: Fixture, command: string): Promise<Result> {
  const env = {
    CI: '1',
    npm_config_offline: 'true',
    // Python takes a file of the same size and second for the one that it has compiled.
    PYTHONDONTWRITEBYTECODE: '1',
    GOCACHE: join(String(clone.env.TMPDIR), 'oracle-go'),
  };
  const shell = ['bash', '-c', `echo started; ${command}`];
  const child = clone.exec([...SANDBOX, ...shell], { env, all: true, timeout: 0, detached: true });
  // Only a signal to the whole group reaches into the sandbox.
  const end = () => void process.kill(-(child.pid as number), 'SIGTERM');
  const timer = setTimeout(end, TIMEOUT_MS);
  process.once('exit', end);
  const result = await child;
  clearTimeout(timer);
  process.off('exit', end);
  if (!String(result.stdout).startsWith('started')) throw new Error(`Codex's sandbox did not start:\n${result.stderr}`);
  const passed = result.exitCode === 0;
  return {
    passed,
    seconds: Math.round(result.durationMs) / 1000,
    ...(!passed && { output: String(result.all).slice(-OUTPUT_KEPT) }),
  };
}
