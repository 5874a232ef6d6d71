import { expect, test } from 'vitest';
import { idOf } from '../../src/lessons/wording.ts';
import { finish, judgement, review, round, say, shell, write } from '../support/replies.ts';
import { maker, meanwhile, occurrences, opening, step, tiny, verdicts } from '../support/tiny.ts';

test('what is remembered, found and learnt reaches later agents, and a promotion fails no round', async () => {
  const project = await tiny({ review: 'final', locked: ['AGENTS.md'] });
  await project.kit(['lessons', 'add', 'For the team']);
  const promote = () => project.kit(['lessons', 'promote', idOf('For the team')]);
  const session = await project.codex({
    config: { model_auto_compact_token_limit: 50_000 },
    tokens: ({ role, index, turn }) => (role === 'child' && index === 3 && turn === 0 ? 60_000 : 10),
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
      [meanwhile(promote, write({ a: 'a' })), shell('echo >> .git/lh/lessons.jsonl'), say('**Lesson:** Write it')],
      [judgement('fail', 'There is no b')],
      [shell('true'), say('A summary.'), ...maker('b')],
    ],
  });
  expect(await verdicts(project)).toEqual(['fail', 'pass', 'pass']);
  const [first, mender, reviewer, compacted] = session.children;
  expect(first).toContain(`- claim ${idOf('For the team')}: For the team`);
  expect(mender).toMatch(/Once the failure is fixed[\s\S]*Read-only file system/);
  expect(reviewer).toContain('- claim: Files end in a newline');
  expect(compacted).toMatch(
    /A summary[\s\S]*claim: There is no b\n.*\n- claim: Files end.*\n.*\n- claim \w+: Write it\nIf/,
  );
  expect(occurrences(compacted, 'From a failure')).toBe(0);
  expect(project.read('AGENTS.md')).toMatch(/end -->\n\n## Lessons[\s\S]*\n- Claim: For the team\n$/);

  const fresh = await project.codex({ root: [say('Hello.')] });
  expect(fresh.manager).toContain('- claim: Files end in a newline');
});
