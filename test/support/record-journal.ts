// Records the fixture for the present journal format: `npm run build && npx tsx test/support/record-journal.ts`.
// An earlier format's fixture is never recorded again. The sessions are ephemeral, so that no event holds a path.
import { constants, copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { FORMAT_VERSION } from '../../src/journal/file.ts';
import { withdrawMessage } from '../../src/project/calls.ts';
import { findProject } from '../../src/project/project.ts';
import { PACKAGE_ROOT } from './fixture.ts';
import { finish, judgement, next, review, round, say } from './replies.ts';
import { plans, run } from './scripted-run.ts';
import { maker, opening, step, tiny } from './tiny.ts';

const args = ['-s', 'workspace-write', '--ephemeral'];
const policy = { checks: [{ name: 'readme', run: 'test -f README.md' }], review: 'final', repairs: 1 };
const fixture = await tiny(policy);

await run(fixture, ['--task', 'Make some files.'], { manager: [plans({ stop: 'ask', why: 'Which files?' })] });
await withdrawMessage(await findProject(fixture.repo));
await fixture.codex({
  args,
  prompt: 'Make the files a, b and c.',
  root: [
    ...round(opening('a', {}, 'c')),
    ...round(step('b')),
    ...finish(),
    next({ stop: 'ask', why: 'Where does b go?' }),
    say('Where?'),
  ],
  children: [maker('a'), [...maker('wrong'), say('It is there.')]],
});
await fixture.kit(['rollback', '0', '--yes']);
await fixture.kit(['rollback', '--undo', '--yes']);
await fixture.kit(['note', 'Keep the files short.']);
fixture.write({ 'README.md': 'A project with three files.\n' });
fixture.setPolicy({ ...policy, repairs: 0 });
await fixture.codex({
  args,
  prompt: 'At the top, beside a.',
  root: [
    ...round(step('b', { from: 'verified' })),
    ...round(step('c')),
    ...round({ investigate: 'Is anything left?' }),
    ...finish(),
    ...review(),
    say('Checks passed.'),
  ],
  children: [maker('b'), maker('c'), [say('Nothing is left.')], [judgement('pass')]],
});

const { store } = await findProject(fixture.repo);
const destination = join(PACKAGE_ROOT, `test/fixtures/journal-${FORMAT_VERSION}.jsonl`);
copyFileSync(store.journal(store.latestId() as string), destination, constants.COPYFILE_EXCL);
console.log(fixture.verified());
