// How a check's two runs differ.

export type Status = 'passed' | 'failed' | 'skipped';

export interface Test {
  /** From the kit: each suite and then the test, joined by " > ". From a runner: at least the last of those. */
  name: string;
  status: Status | 'broken';
}

export interface Side {
  exitCode: number | null;
  passed: boolean;
  seconds: number;
  tests?: Test[];
  /** From a runner's closing lines, where it gave no list. */
  totals?: Record<Status, number>;
}

const STATUSES: Status[] = ['passed', 'failed', 'skipped'];

const oneLine = (text: string) => text.replace(/\s+/g, ' ').trim();

/** Pairs each test of the shell's with one of the kit's that ends in its name, the longest names first. */
function testByTest(shell: Test[], kit: Test[]): string[] {
  const left = kit.map((test) => ({ ...test, name: ` > ${oneLine(test.name)}` }));
  const take = (name: string, status?: string) => {
    const at = left.findIndex((test) => test.name.endsWith(` > ${name}`) && (!status || test.status === status));
    return at < 0 ? undefined : left.splice(at, 1)[0];
  };
  // Some runners print a line for a suite too.
  const isSuite = (name: string) => kit.some((test) => ` > ${oneLine(test.name)}`.includes(` > ${name} > `));
  const unpaired = shell
    .map((test) => ({ ...test, name: oneLine(test.name) }))
    .sort((one, other) => other.name.length - one.name.length)
    .filter(({ name, status }) => !take(name, status) && !isSuite(name));
  return [
    ...unpaired.map(
      ({ name, status }) => `${name}: ${status} in the shell, ${take(name)?.status ?? 'missing'} under the kit`,
    ),
    ...left.map(({ name, status }) => `${name.slice(3)}: missing in the shell, ${status} under the kit`),
  ];
}

export function compare(shell: Side, kit: Side): { compared: string; differences: string[] } {
  const verdict = (side: Side) => (side.passed ? 'passes' : 'fails');
  const whole = shell.passed === kit.passed ? [] : [`${verdict(shell)} in the shell, ${verdict(kit)} under the kit`];
  // A file that does not load has no tests on either side.
  const tests = (kit.tests ?? []).filter(({ status }) => status !== 'broken');
  if (shell.tests) {
    return { compared: `${tests.length} tests`, differences: [...whole, ...testByTest(shell.tests, tests)] };
  }
  const { totals } = shell;
  if (!totals) return { compared: 'the exit code', differences: whole };
  const counts = STATUSES.map((status) => [
    status,
    totals[status],
    tests.filter((test) => test.status === status).length,
  ]);
  const differing = counts.filter(([, there, here]) => there !== here);
  return {
    compared: `the totals of ${tests.length} tests`,
    differences: [
      ...whole,
      ...differing.map(([status, there, here]) => `${there} ${status} in the shell, ${here} under the kit`),
    ],
  };
}
