import { expect, test } from 'vitest';
import { Fixture } from '../../support/fixture.ts';
import { acceptFor } from './accept.ts';
import { classOf } from './classes.ts';
import { commitsOf } from './history.ts';

const manifest = (scripts) => JSON.stringify({ scripts });

test.each([
  ['a runner alone', { 'package.json': manifest({ test: 'mocha && eslint .' }) }, 'npx mocha app/a.test.js'],
  ['a build in the script', { 'package.json': manifest({ test: 'tsc && mocha' }) }, 'npm test'],
  ['a build in pretest', { 'package.json': manifest({ pretest: 'tsc', test: 'mocha' }) }, 'npm test'],
  ['a task runner', { 'turbo.json': '{}', 'app/package.json': manifest({ test: 'mocha' }) }, 'npm test'],
])('the accept command for %s drops no step', (_, files, accept) => {
  const project = new Fixture(files);
  project.write({ 'app/a.test.js': "it('a', () => {});\n" });
  project.commit();
  expect(acceptFor(project.repo, commitsOf(project.repo, 'HEAD', 1)[0], ['npm test'])).toEqual([accept]);
});

test('a FAIL for which only the accept command is red is not called right', () => {
  const truth = { red: [], wrongAccept: ['npx mocha a.test.js'], alreadyRed: [], earlierTests: 'pass' };
  expect(classOf({ verdict: 'fail', offered: [] }, truth)).toBe("FAIL by the replay's accept");
});
