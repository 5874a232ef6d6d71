// Most rules of the loop are tested on the fake host. This holds it to the real Codex.
import { expect, test } from 'vitest';
import { outcomeOf } from '../support/loop-fakes.ts';
import { finish, judgement, review, round, say, write } from '../support/replies.ts';
import { maker, opening, step, tiny } from '../support/tiny.ts';

const script = {
  root: [
    ...round(opening('a', { done: [{ judge: 'The README explains a' }] })),
    ...round(step('a')),
    write({ own: 'own' }),
    ...finish(),
    ...review(),
    ...finish(),
  ],
  children: [[write({ half: 'half' }), { status: 400 }], [say('Done.'), ...maker('a')], [judgement('pass')]],
};

/** The protocol and the role files speak of "an [lh] message", and the fake host shows neither. */
const kitsWords = (text) => text.match(/\[lh\] [A-Z][^:.\n]*/g);

test('the fake host and Codex give one script the same journal, and its agents the same words', async () => {
  const [fake, real] = await Promise.all(
    ['play', 'codex'].map(async (host) => {
      const project = await tiny({ repairs: 1 });
      const { manager, children } = await project[host](script);
      const run = await project.status();
      const events = project.read(`.git/lh/runs/${run.id}/journal.jsonl`).match(/"type":"(?!used|run|judge)[\w-]+"/g);
      return { outcome: outcomeOf(run), events, manager: kitsWords(manager), children: children.map(kitsWords) };
    }),
  );
  expect(real.outcome).toMatchObject({ status: 'complete', rounds: [['interrupted', expect.any(String)], ['pass']] });
  expect(fake).toEqual(real);
});
