import { expect, test } from 'vitest';
import { idOf } from '../../src/journal/wording-id.ts';
import { compaction } from '../support/fake-host/compaction.ts';
import { finish, judgement, review, round, say, shell, write } from '../support/replies.ts';
import { maker, meanwhile, occurrences, opening, step, tiny, verdicts } from '../support/tiny.ts';

test('what is remembered, found and learnt reaches later agents, and a promotion fails no round', async () => {
  const project = await tiny({ review: 'final', locked: ['AGENTS.md'] });
  await project.kit(['lessons', 'add', 'For the team']);
  const promote = () => project.kit(['lessons', 'promote', idOf('For the team')]);
  const session = await project.play({
    root: [
      ...round(opening('a', { remember: 'Files end in a newline' })),
      ...round(step('a', { scope: ['a'] })),
      ...finish(),
      ...review(),
      ...round(step('b')),
      say('Later.'),
    ],
    children: [
      [say('LESSON: From a failure')],
      [meanwhile(promote, write({ a: 'a' })), say('**Lesson:** Write it')],
      [judgement('fail', 'There is no b')],
      [shell('true'), compaction, shell('true'), ...maker('b')],
    ],
  });
  expect(await verdicts(project)).toEqual(['fail', 'pass', 'pass']);
  const [first, fixer, reviewer, compacted] = session.children;
  expect(first).toContain(`- claim ${idOf('For the team')}: For the team`);
  expect(fixer).toMatch(/Once the failure is fixed/);
  expect(reviewer).toContain('- claim: Files end in a newline');
  expect(compacted).toMatch(/claim: There is no b\n.*\n- claim: Files end.*\n.*\n- claim \w+: Write it\nIf/);
  expect(occurrences(compacted, 'From a failure')).toBe(0);
  expect(project.read('AGENTS.md')).toMatch(/end -->\n\n## Lessons[\s\S]*\n- Claim: For the team\n$/);

  const fresh = await project.play({ root: [say('Hello.')] });
  expect(fresh.manager).toContain('- claim: Files end in a newline');
});
