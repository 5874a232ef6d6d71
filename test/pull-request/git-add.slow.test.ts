// The branch against the real `git add -A`, on generated trees. Nothing of the kit's decides what is expected.
import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join, posix } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { makeBranch } from '../../src/pull-request/branch.ts';
import { has } from '../support/bench.ts';
import { Fixture } from '../support/fixture.ts';
import { overlaps } from '../support/random-tree.ts';
import { filesOf, RecordedRun } from '../support/recorded-run.ts';

/** For a longer search than CI's. */
const SEED = Number(process.env.LH_SEED ?? 1);
const RUNS = Number(process.env.LH_RUNS ?? 5);

const some = (...lines: string[]) => fc.subarray(lines).map((chosen) => chosen.join('\n'));
const folder = fc.constantFrom('', '', '', 'a/', 'b c/', 'a/a/');
const edit = fc.record({
  kind: fc.constantFrom(
    ...['file', 'file', 'file', 'rewrite', 'rewrite', 'rewrite', 'mode', 'link'],
    ...['remove', 'move', 'ignores', 'attributes'],
  ),
  folder,
  name: fc.constantFrom('a', 'b c', 'x.log', 'd.txt', 'e.bin', 'f.up', 'g.db', ':"é\n*'),
  bytes: fc.constantFrom('x\r\ny\r\n', 'y\r\nx\n', 'x\n', '', '$Id: 1 $\n', 'caf\xe9\n', '\0\r\n', 'L'.repeat(1100)),
  ignores: some('*.log', '/a', 'b c/', '*.bin', '!x.log'),
  attributes: some(
    ...['* text=auto', '*.txt text eol=crlf', 'a -text', '*.txt ident', '*.log working-tree-encoding=ISO-8859-1'],
    ...['*.up filter=up', 'a filter=up', '*.bin filter=lfs -text'],
  ),
  pick: fc.nat(99),
});
const edits = (minLength: number, maxLength: number) => fc.array(edit, { minLength, maxLength, size: 'max' });
const story = fc.record({
  autocrlf: fc.constantFrom('false', 'true', 'input'),
  fileMode: fc.constantFrom('true', 'true', 'false'),
  rules: edit,
  committed: edits(6, 10),
  staged: edits(0, 1),
  rounds: fc.array(fc.record({ user: edits(0, 3), agent: edits(2, 6) }), { minLength: 1, maxLength: 3 }),
});

const decoded = (raw: string) => Buffer.from(raw, 'latin1').toString();
const filesIn = (root: string) => new Map(Object.entries(filesOf(root)).map(([raw, text]) => [decoded(raw), text]));

function apply({ repo }: Fixture, { kind, folder, name, pick, ...content }) {
  const files = [...filesIn(repo)];
  const [picked = 'd.txt', text = '->'] = files[pick % files.length] ?? [];
  const [from, isRules] = [join(repo, picked), /\.git\w+$/.test(picked)];
  if (kind === 'remove') return fs.rmSync(from, { force: true });
  if (kind === 'mode' || kind === 'rewrite') {
    if (isRules || text.startsWith('->')) return;
    if (kind === 'mode') return fs.chmodSync(from, fs.statSync(from).mode ^ 0o111);
    return fs.writeFileSync(from, content.bytes, 'latin1');
  }
  const path = folder + ({ ignores: '.gitignore', attributes: '.gitattributes' }[kind] ?? name);
  if (kind === 'move' && (files.length === 0 || overlaps(picked, path))) return;
  for (const [other] of files) if (overlaps(other, path)) fs.rmSync(join(repo, other));
  const to = join(repo, path);
  fs.rmSync(to, { recursive: true, force: true });
  fs.mkdirSync(posix.dirname(to), { recursive: true });
  if (kind === 'move') fs.renameSync(from, to);
  else if (kind === 'link') fs.symlinkSync('nowhere', to);
  else fs.writeFileSync(to, content[kind] ?? content.bytes, 'latin1');
}

function oracle({ repo, dir, env }: Fixture) {
  const run = (args: string[], more = {}, input = '') =>
    execFileSync('git', args, { cwd: repo, env: { ...env, ...more }, input, encoding: 'utf8', stdio: 'pipe' });
  const list = (...args: string[]) => run(args).split('\0').slice(0, -1);
  const entriesOf = (tree: string) =>
    new Map(list('ls-tree', '-r', '-z', tree).map((row) => row.split(/\t(.*)/s, 2).reverse() as [string, string]));
  return {
    entriesOf,
    ignored: () => list('ls-files', '-z', '--others', '--ignored', '--exclude-standard'),
    /** Whether the entry has the file's very bytes. Git would not look at such a file again, whatever its attributes. */
    isVerbatim: (entry = '', path: string) =>
      entry.startsWith('100') &&
      !(filesIn(repo).get(path) ?? '->').startsWith('->') &&
      entry.startsWith('100755') === Boolean(fs.statSync(join(repo, path)).mode & 0o100) &&
      entry.endsWith(run(['hash-object', '--no-filters', '--', path]).trim()),
    /** `git add -A` with `commit` in the index, and with the files that the user tracks though they are ignored. */
    addAll(commit: string) {
      const own = { GIT_INDEX_FILE: join(dir, 'oracle'), GIT_LITERAL_PATHSPECS: '1' };
      const files = filesIn(repo);
      const gone = [...entriesOf(commit).keys()].filter((path) => !files.has(path));
      run(['read-tree', commit], own);
      // First, or a deleted `.gitattributes` would still count for some of the files.
      run(['update-index', '--force-remove', '-z', '--stdin'], own, gone.map((path) => `${path}\0`).join(''));
      run(['add', '-A'], own);
      const forced = list('ls-files', '-z', '--cached', '--ignored', '--exclude-standard').filter((path) =>
        files.has(path),
      );
      const known = run(['ls-files', '-z'], own).split('\0');
      run(['add', '-f', '--', ...forced.filter((path) => !known.includes(path))], own);
      return entriesOf(run(['write-tree'], own).trim());
    },
  };
}

const differing = (one: Map<string, string>, other: Map<string, string>) =>
  [...new Set([...one.keys(), ...other.keys()])].filter((path) => one.get(path) !== other.get(path)).sort();

async function tell({ autocrlf, fileMode, rules, committed, staged, rounds }): Promise<void> {
  const fixture = new Fixture();
  fs.appendFileSync(
    fixture.path('.git/config'),
    `[user]\nname = Test\nemail = test@example.invalid\n[core]\nautocrlf = ${autocrlf}\nfileMode = ${fileMode}
[filter "up"]\nclean = tr a-z A-Z\nsmudge = tr A-Z a-z\n[filter "named"]\nclean = "echo %f; cksum"
${has('git-lfs') ? '[filter "lfs"]\nprocess = git-lfs filter-process\nrequired = true' : ''}\n`,
  );
  fixture.write({ '.git/info/attributes': '*.db filter=named\n', '.gitattributes': rules.attributes });
  const git = oracle(fixture);
  const onceIgnored = new Set<string>();
  const make = (changes) => {
    for (const change of changes) apply(fixture, change);
    // No snapshot holds an ignored `.gitattributes`, so it counts as it is in the end, and not as in each round.
    for (const path of git.ignored()) if (path.endsWith('.gitattributes')) fs.rmSync(fixture.path(path));
  };
  make(committed);
  fixture.commit();
  make(staged);
  fixture.git('add', '-A');
  let [run, parent]: [RecordedRun | undefined, string] = [undefined, 'main'];
  for (const { user, agent } of rounds) {
    make(user);
    if (run) await run.record({ type: 'user-changes', base: await run.save('user'), paths: [], changed: 1 });
    run ??= await RecordedRun.open(fixture);
    const before = filesIn(fixture.repo);
    for (const path of git.ignored()) onceIgnored.add(path);
    await run.round('pass', () => make(agent));
    const { leftOut, differences, commits } = await makeBranch(run.project, run.id, 'work');
    const [earlier, tip, ignored] = [git.entriesOf(parent), git.entriesOf('work'), git.ignored()];
    const changed = differing(before, filesIn(fixture.repo));

    // The kit names each path where `git add -A` would change the tip, and besides those only ignored files.
    const unlike = differing(tip, git.addAll('work')).filter((path) => !git.isVerbatim(tip.get(path), path));
    expect(leftOut.filter((path) => unlike.includes(path) || !ignored.includes(path))).toEqual(unlike);
    // The round's changes are in as git adds them, unless withheld or ignored, and nothing else is.
    for (const path of ignored) onceIgnored.add(path);
    const withheld = differences.flatMap(({ path, why }) => (why === 'ignored' ? path : []));
    const missing = differing(tip, git.addAll(parent)).filter((path) => changed.includes(path));
    expect(missing.filter((path) => !withheld.includes(path) && !onceIgnored.has(path))).toEqual([]);
    const foreign = differing(earlier, tip).filter((path) => !changed.some((other) => overlaps(other, path)));
    expect(foreign.filter((path) => !onceIgnored.has(path))).toEqual([]);
    parent = commits.at(-1)?.id as string;
  }
  // The working tree plays no part, and nor does it matter how often `branch` ran.
  for (const path of filesIn(fixture.repo).keys()) fs.rmSync(fixture.path(path));
  await makeBranch(run.project, run.id, 'again');
  expect(fixture.git('rev-parse', 'again')).toBe(parent);
  fs.rmSync(fixture.dir, { recursive: true });
}

test(
  "the branch's tip is `git add -A` of the audited files, less exactly what the kit names",
  { timeout: RUNS * 30_000 },
  () => fc.assert(fc.asyncProperty(story, tell), { seed: SEED, numRuns: RUNS, endOnFailure: true }),
);
