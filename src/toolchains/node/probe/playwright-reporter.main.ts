import { copyFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { basename, join, sep } from 'node:path';
import { attempt } from '../../../system/errors.ts';
import type { OpenReport } from '../../probes/report.ts';
import { handedOver } from './process.ts';

interface Fault {
  message?: string;
  value?: string;
  location?: { file: string };
}

interface Suite {
  type: string;
  parent?: Suite;
  location?: { file: string };
  allTests(): Test[];
}

interface Test {
  parent: Suite;
  location: { file: string };
  /** The root, the project, the file, each `describe`, and the test. */
  titlePath(): string[];
  outcome(): 'expected' | 'unexpected' | 'flaky' | 'skipped';
  results: { errors: Fault[]; attachments: { name: string; contentType: string; path?: string; body?: Buffer }[] }[];
}

const STATUSES = { expected: 'passed', flaky: 'passed', unexpected: 'failed', skipped: 'skipped' } as const;

const report = handedOver<OpenReport>();
// The project's server, and a runner that a test starts, must not inherit it.
delete process.env.PW_TEST_REPORTER;

function add(test: Test): void {
  const [, project, , ...titles] = test.titlePath();
  // A helper may declare the test, for the file that calls it.
  let suite: Suite | undefined = test.parent;
  while (suite && suite.type !== 'file') suite = suite.parent;
  const [fault] = test.results.at(-1)?.errors ?? [];
  const name = [...(project ? [project] : []), ...titles].join(' > ');
  report.add((suite?.location ?? test.location).file, name, STATUSES[test.outcome()], fault?.message ?? fault?.value);
}

const slug = (text: string) => text.replace(/[^\p{L}\p{N}.]+/gu, '-').replace(/^[-.]+|-+$/g, '');
const taken = new Set<string>();

/** The pictures of the test's last try, under names that stay the same whether it passes or fails. */
function leavePictures(test: Test, artifacts: string): void {
  for (const { name, contentType, path, body } of test.results.at(-1)?.attachments ?? []) {
    const extension = /^image\/(png|jpeg|gif|webp)$/.exec(contentType)?.[1];
    if (!extension || path?.startsWith(artifacts + sep)) continue;
    const folder = join(artifacts, slug(test.titlePath().join(' ')).slice(0, 80));
    const stem = join(folder, slug(basename(name).replace(/\.\w+$/, '')).slice(-60) || 'picture');
    let file = `${stem}.${extension}`;
    for (let n = 2; taken.has(file); n++) file = `${stem}-${n}.${extension}`;
    taken.add(file);
    mkdirSync(folder, { recursive: true });
    if (path) copyFileSync(path, file);
    else if (body) writeFileSync(file, body);
  }
}

module.exports = class {
  private suite: Suite | undefined;

  constructor() {
    report.start();
  }

  /** Otherwise Playwright would leave out the reporter that it adds when none prints. */
  printsToStdio(): boolean {
    return false;
  }

  onBegin(_config: unknown, suite: Suite): void {
    this.suite = suite;
  }

  /** A file that does not load, a server that does not start, a global set-up that throws. */
  onError({ message, value, location }: Fault): void {
    if (!/^(Error: )?No tests found/.test(message ?? ''))
      report.add(location?.file ?? '', '', 'broken', message ?? value);
  }

  onEnd(): void {
    const { LH_ARTIFACTS } = process.env;
    for (const test of this.suite?.allTests() ?? []) {
      report.guard(() => add(test));
      if (LH_ARTIFACTS) attempt(() => leavePictures(test, LH_ARTIFACTS));
    }
    report.end();
  }
};
