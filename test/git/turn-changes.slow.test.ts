// What a run's first flag puts down to the manager: the changes between the user's message and the first contract.
import { expect, test } from 'vitest';
import { next, round, say, shell } from '../support/replies.ts';
import { maker, opening, tiny } from '../support/tiny.ts';

/** The run's flags, when the manager runs `command` before it opens the run. */
async function flagsAfter(project, command) {
  await project.play({
    root: [shell(command), ...round(opening('a')), next({ stop: 'ask', why: '?' }), say('?')],
    children: [maker('a')],
  });
  return project.verified().match(/changed in this turn.*|git no longer ignores [^:]*/g);
}

async function committed(files) {
  const project = await tiny({}, files);
  project.commit();
  return project;
}

test("a file that the user deleted earlier is not the manager's change, though its folder has changed since", async () => {
  const project = await committed({ 'src/removed': '', 'src/unstaged': '', 'src/old/whole': '', 'src/theirs': '' });
  project.git('rm', '-q', 'src/removed');
  project.write({ 'src/unstaged': null, 'src/old': null });
  const [flag, ...others] = await flagsAfter(project, 'rm src/theirs');
  expect([flag.match(/src\/[\w/]+/g), others]).toEqual([['src/theirs'], []]);
});

test('nor is a file that a sparse checkout leaves out', async () => {
  const project = await committed({ 'near/a': '', 'far/b': '' });
  project.git('sparse-checkout', 'set', '--no-cone', '/*', '!/far');
  const [flag] = await flagsAfter(project, 'touch new');
  expect([flag.includes('new'), flag.includes('far/b')]).toEqual([true, false]);
});

test.each([
  ['the user', 'touch new', []],
  ['the manager', 'rm .gitignore', ['git no longer ignores notes']],
])('a .gitignore that %s deleted is put down to them', async (who, command, withheld) => {
  const project = await committed({ '.gitignore': 'notes\n', notes: 'n' });
  if (who === 'the user') project.write({ '.gitignore': null });
  expect([...new Set((await flagsAfter(project, command)).slice(1))]).toEqual(withheld);
});
