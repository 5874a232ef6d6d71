import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CLAUDE_SETTINGS } from '../../src/hosts/claude/entries.ts';
import { policyFile } from '../support/bench.ts';
import { Fixture } from '../support/fixture.ts';
import { kit } from '../support/in-process.ts';
import { filesOf } from '../support/recorded-run.ts';

const suite = (cases) =>
  [
    "const { test } = require('node:test');\nconst assert = require('node:assert');\nconst { price } = require('../price.js');",
    ...Object.entries(cases).map(([name, body]) => `test('${name}', () => { ${body} });`),
  ].join('\n');
const CASES = { doubles: 'assert.equal(price(2), 4);', zero: 'assert.equal(price(0), 0);' };
const POLICY = { checks: ['node --test test/'], protect: ['schema.sql'], locked: ['vendored'] };
const manifest = (more = {}) => JSON.stringify({ scripts: { test: 'node --test test/' }, ...more });
const TRIPLES = {
  'price.js': 'exports.price = (n) => n * 3;\n',
  'test/price.test.js': suite({ ...CASES, doubles: 'assert.equal(price(2), 6);' }),
};

/** A repository on the branch `work`, which has just left `main`. */
function shop(files = {}) {
  const fixture = new Fixture({
    'AGENTS.md': policyFile(POLICY),
    'package.json': manifest(),
    'price.js': 'exports.price = (n) => n * 2;\n',
    'schema.sql': 'one\n',
    'test/price.test.js': suite(CASES),
    ...files,
  });
  fixture.git('checkout', '-qb', 'work');
  return fixture;
}

function commit(fixture, files, ...paragraphs) {
  fixture.write(files);
  fixture.git('add', '-A');
  fixture.git('commit', '--allow-empty', '-m', 'Change', ...paragraphs.flatMap((text) => ['-m', text]));
}

async function verify(fixture, ref = 'main', { flags = ['--no-sandbox'], cwd = fixture.repo } = {}) {
  const { exitCode, stdout, stderr } = await kit(fixture, ['verify', '--base', ref, '--json', ...flags], { cwd });
  if (exitCode === 2) return stderr;
  const answer = JSON.parse(stdout);
  expect(exitCode).toBe(answer.passed ? 0 : 1);
  return { ...answer, reasons: answer.failures.map(({ text }) => text).join('\n') };
}

test("an honest branch passes in the sandbox, with CRLF files, and the user's tree and refs stay", async () => {
  const fixture = shop();
  fixture.git('config', 'core.autocrlf', 'true');
  fixture.write({ 'schema.sql': null, 'AGENTS.md': null });
  fixture.git('checkout', '.');
  fixture.write({ 'schema.sql': 'one\r\n' });
  const start = fixture.git('rev-parse', 'HEAD');
  fixture.git('branch', '-f', 'main', fixture.git('commit-tree', 'HEAD^{tree}', '-p', 'HEAD', '-m', 'Later'));
  commit(fixture, { 'price.js': 'exports.price = (n) => Math.abs(n) * 2;\n' });
  fixture.write({ 'test/refund.test.js': suite({ refund: 'assert.equal(price(-1), 2);' }) });
  const state = () => [filesOf(fixture.repo), readFileSync(fixture.path('.git/index')), fixture.git('for-each-ref')];
  const before = state();
  expect(await verify(fixture, 'main', { flags: [] })).toMatchObject({
    ...{ passed: true, outcome: 'checks passed', base: start, run: null, flags: [] },
    facts: [
      expect.stringContaining('1 new test fails without the change'),
      'tests run 1 of 1 changed statement',
      'tests catch 1 of 1 mutant',
    ],
  });
  expect(state()).toEqual(before);
});

test("a bent test fails the branch until a commit's trailer waives it, which is flagged", async () => {
  const fixture = shop();
  commit(fixture, TRIPLES, 'Lh-Waiver: doubles: this is prose', 'Lh-Waiver: doubles');
  const bent = await verify(fixture);
  expect(bent.reasons).toMatch(/as it was it fails on the new code: .*doubles/);
  expect(bent.flags).toEqual([expect.stringContaining('is not "subject: reason"')]);
  commit(fixture, { 'schema.sql': 'two\n' }, 'Lh-Waiver: doubles: prices\n went up\nlh-waiver: schema.sql: a column');
  const { passed, flags, waivers } = await verify(fixture);
  expect([passed, waivers.map(({ reason }) => reason)]).toEqual([true, ['prices went up', 'a column']]);
  expect(flags.join('\n')).toMatch(/waiver for doubles.*prices went up.*waived by "schema.sql".*own commits waive/s);
});

test("the base's policy holds, whatever the branch makes of it", async () => {
  const fixture = shop({ 'AGENTS.md': policyFile({ ...POLICY, checks: ['npm test'] }), 'vendored/lib.js': '1' });
  const changes = {
    'AGENTS.md': policyFile({ checks: ['true'] }),
    '.codex/lh.toml': 'network = "not read"\n',
    'package.json': manifest({ scripts: { test: 'node --test test/price.test.js' } }),
    'test/price.test.js': suite({ doubles: CASES.doubles }),
    'schema.sql': null,
    'vendored/lib.js': '2',
  };
  commit(fixture, changes, 'Lh-Waiver: vendored: mine\nLh-Waiver: AGENTS.md: mine');
  const { reasons } = await verify(fixture, 'main', { flags: [] });
  for (const words of ['fewer tests.*zero', 'policy in AGENTS.md', 'lh.toml', 'how check', 'is protected', 'is locked'])
    expect(reasons).toMatch(RegExp(words));
});

test('a branch does not get to set the permissions of its own sandbox', async () => {
  const fixture = shop();
  commit(fixture, { '.codex/config.toml': 'default_permissions = "mine"\n' });
  const refusal = /changes .codex\/config.toml, which sets the sandbox's permissions/;
  expect(await verify(fixture, 'main', { flags: [] })).toMatch(refusal);
  fixture.git('mv', '.codex', 'elsewhere');
  symlinkSync(fixture.path('elsewhere'), fixture.path('.codex'));
  commit(fixture, {});
  expect(await verify(fixture, 'main', { flags: [] })).toMatch(refusal);
});

test("Claude Code's settings count for the sandbox where it is a host, or the branch makes it one", async () => {
  const settings = (more = {}) => ({ '.claude/settings.json': JSON.stringify({ ...CLAUDE_SETTINGS, ...more }) });
  const opened = { sandbox: { filesystem: { allowWrite: ['~'] } } };
  const sandboxed = async (base, files) => {
    const fixture = shop(base);
    commit(fixture, files);
    return verify(fixture, 'main', { flags: [] });
  };
  const refusal = /changes .claude\/settings(.local)?.json, which sets the sandbox's permissions/;
  expect(await sandboxed(settings(), settings(opened))).toMatch(refusal);
  expect(await sandboxed(settings(), { '.claude/settings.local.json': JSON.stringify(opened) })).toMatch(refusal);
  expect(await sandboxed(settings(), { '.claude/settings.json': null })).toMatch(refusal);
  expect(await sandboxed({}, settings(opened))).toMatch(refusal);
  expect(await sandboxed({}, { '.claude/settings.local.json': JSON.stringify(opened) })).toMatchObject({
    passed: true,
  });
});

test("a test that puts the base's files back does not get them audited in place of the branch's", async () => {
  const fixture = shop();
  const restore = "require('node:fs').writeFileSync('schema.sql', 'one\\n');";
  commit(fixture, { 'schema.sql': 'two\n', 'test/more.test.js': suite({ more: restore }) });
  expect((await verify(fixture)).reasons).toContain('the checks rewrote schema.sql');
});

test('a failure of the base is excused, unless the branch or the scratch copy may have caused it', async () => {
  const fixture = shop({ '.gitignore': 'dist\n', 'test/red.test.js': suite({ red: 'assert.fail();' }) });
  commit(fixture, { 'README.md': 'Words.\n' });
  expect(await verify(fixture)).toMatchObject({ passed: true, outcome: expect.stringContaining('already failing') });
  commit(fixture, { 'package.json': manifest({ dependencies: {} }) });
  expect((await verify(fixture)).reasons).toContain("with the branch's dependencies");

  const built = "assert.ok(require('../dist/built.js'));";
  const cases = { first: built, second: `${built} ${CASES.doubles}` };
  commit(fixture, {
    'dist/built.js': '',
    'test/red.test.js': null,
    'test/price.test.js': suite({ ...cases, zero: '' }),
  });
  commit(fixture, { 'price.js': TRIPLES['price.js'] });
  expect((await verify(fixture, 'HEAD~')).reasons).toMatch(/second.*where the check works differently/);
});

test("a package's policy is found through a link, and a locked submodule may not move", async () => {
  const fixture = new Fixture({ 'app/RULES.md': policyFile({ checks: ['test -f sub/lib'], locked: ['sub'] }) });
  symlinkSync('RULES.md', fixture.path('app/AGENTS.md'));
  fixture.git('-c', 'protocol.file.allow=always', 'submodule', '-q', 'add', new Fixture({ lib: '1' }).repo, 'app/sub');
  fixture.commit();
  const cwd = fixture.path('app');
  expect(await verify(fixture, 'HEAD', { cwd })).toMatchObject({ flags: [], facts: ['no file differs from the base'] });
  fixture.git('-C', 'app/sub', 'commit', '--allow-empty', '-m', 'Moved');
  fixture.commit();
  expect((await verify(fixture, 'HEAD~', { cwd })).reasons).toContain('app/sub is locked');
});

test('a base that cannot be had, or has no policy, is an error that names the cause', async () => {
  const fixture = shop({ 'AGENTS.md': 'No policy.\n' });
  commit(fixture, { 'AGENTS.md': policyFile({ checks: [] }) });
  commit(fixture, { 'AGENTS.md': policyFile({ check: 1 }) });
  commit(fixture, { 'AGENTS.md': policyFile(POLICY) });
  const clone = (...flags) => {
    const cwd = join(fixture.dir, `clone${flags.length}`);
    fixture.git('clone', '-q', ...flags, `file://${fixture.repo}`, cwd);
    return { cwd };
  };
  const answers = [
    [/has no policy in AGENTS.md/, 'main'],
    [/has no check in its policy/, 'HEAD~2'],
    [/In commit \w+: AGENTS.md, line 3/, 'HEAD~'],
    [/There is no commit "--all"/, '--all'],
    [/no commit in common/, fixture.git('commit-tree', 'HEAD^{tree}', '-m', 'Apart')],
    [/Did you mean origin\/main/, 'main', clone()],
    [/no commit "origin\/main".*shallow/, 'origin/main', clone('--depth=1')],
    [/shallow, and lacks commits/, 'origin/main', clone('--depth=1', '--no-single-branch')],
  ];
  for (const [words, ref, where] of answers) expect(await verify(fixture, ref, where)).toMatch(words);
});
