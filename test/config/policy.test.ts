import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { changedKeys, policyOf, readPolicy } from '../../src/config/policy.ts';
import { MARKERS } from '../../src/config/section.ts';
import { scratch } from '../support/scratch.ts';

const inFile = (yaml) => `# Rules\n\n\`\`\`yaml lh-policy\n${yaml}\n\`\`\`\n`;

const FULL = inFile(`checks:                       # after every round
  - name: integration
    run: ./it.sh --junit "$LH_REPORT"
    timeout: 90 # seconds
    report: junit
  - run: npx eslint {files}
    on: edit
  - make test
protect: ["fixtures/**"]
locked: migrations/**
review: every-round
repairs: 0
max_rounds: 5
max_failures: 2
executor_timeout: 60
ledger: off`);

test('every key is read, with Windows line ends too', () => {
  expect(policyOf(FULL)).toEqual({
    checks: [
      { name: 'integration', run: './it.sh --junit "$LH_REPORT"', timeout: 90, report: 'junit', on: 'round' },
      { name: 'npx eslint {files}', run: 'npx eslint {files}', timeout: 600, on: 'edit' },
      { name: 'make test', run: 'make test', timeout: 600, on: 'round' },
    ],
    protect: ['fixtures/**'],
    locked: ['migrations/**'],
    review: 'every-round',
    repairs: 0,
    maxRounds: 5,
    maxFailures: 2,
    executorTimeout: 60,
    ledger: 'off',
  });
  expect(policyOf(FULL.replaceAll('\n', '\r\n'))).toEqual(policyOf(FULL));
});

test.each([
  ['locked: |\n  a b\n\n  c', ['a b', 'c']],
  ['locked: "a, b"', ['a, b']],
  ['locked: src/{a, b}.js', ['src/{a, b}.js']],
  ['locked:\r  - a\r  - b', ['a', 'b']],
])('%j locks %j', (yaml, locked) => {
  expect(policyOf(inFile(yaml)).locked).toEqual(locked);
});

test('no block, an empty one and a quoted example all give the defaults', () => {
  const defaults = {
    checks: [],
    review: 'final',
    repairs: 1,
    maxRounds: 30,
    maxFailures: 3,
    executorTimeout: 1800,
    ledger: 'full',
  };
  for (const file of ['', inFile(''), inFile('checks:\n# none yet'), `\`\`\`\`markdown\n${FULL}\`\`\`\`\n`]) {
    expect(policyOf(file)).toMatchObject(defaults);
  }
});

test("someone else's unclosed fence does not hide the policy", () => {
  expect(policyOf(`\`\`\`sh\nmake\n\n${FULL}`)).toEqual(policyOf(FULL));
});

test.each([
  ['repairs: 1\ncheck:\n  - run: a', 'AGENTS.md, line 5: `check` is not a known key. Did you mean `checks`?'],
  ['checks:\n  - name: a\n    timout: 5', 'line 6: `timout` is not a known key. Did you mean `timeout`?'],
  ['checks:\n  - name: a', 'line 5: `checks` has an entry with no `run`'],
  ['max_rounds: 0', 'from 1 to'],
  ['executor_timeout: 30m', 'a whole number'],
  ['review: always', 'never, final, every-round'],
  ['checks:\n\t- run: a', 'line 5: not valid YAML'],
  ['checks:\n  - name:\u00a0a\n    run: b', 'line 5: not valid YAML (it has a no-break space'],
  ['locked:\n  -\u00a0a', 'line 4: `locked` would match nothing: it has a no-break space'],
  ['locked: [a, “b”]', '`locked` would match nothing: it has curly quotes'],
  ['protect: a, b', '`protect` would be read as one path'],
  ['locked:\n  a\n  b', '`locked` would be read as one path'],
  ['locked:\n  -a', '`locked` would be read as one path'],
  ['- npm test', 'key: value'],
  ['repairs: 1\n```\n```yaml lh-policy\nrepairs: 2', 'line 6: a second lh-policy block'],
])('%j is refused', (yaml, message) => {
  expect(() => policyOf(inFile(yaml))).toThrow(message);
});

test('a block that is never closed is refused', () => {
  expect(() => policyOf('```yaml lh-policy\nrepairs: 1\n')).toThrow('line 1: the lh-policy block is never closed');
});

test('a change is named by the keys that users write', () => {
  expect(changedKeys(policyOf(''), policyOf(inFile('max_rounds: 5\nrepairs: 1')))).toEqual(['max_rounds']);
});

function readSaved(fence, encoding = 'utf8') {
  const folder = scratch();
  const text = `${MARKERS.begin}\n\`\`\`${fence}\nlocked: ["données/**"]\n\`\`\`\n${MARKERS.end}\n`;
  writeFileSync(join(folder, 'AGENTS.md'), text, encoding);
  return readPolicy(folder);
}

test.each(['yaml lh_policy', 'yaml lh policy', 'yml LH-Policy', 'lhpolicy'])(
  'a fence typed "%s" is the policy',
  (fence) => {
    expect(readSaved(fence).policy.locked).toEqual(['données/**']);
  },
);

test.each([
  [
    'a section whose fence does not name the policy',
    'yaml policy',
    'utf8',
    /no block that starts with ```yaml lh-policy/,
  ],
  ['Windows-1252', 'yaml lh-policy', 'latin1', /AGENTS.md is not UTF-8/],
  ['UTF-16', 'yaml lh-policy', 'utf16le', /AGENTS.md is not UTF-8/],
])('%s gives no policy, and says why', (_, fence, encoding, problem) => {
  expect(readSaved(fence, encoding)).toEqual({ problem: expect.stringMatching(problem) });
});
