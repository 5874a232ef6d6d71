// Most rules of the loop are tested on the fake host. This holds it to the real hosts.
import { expect, test } from 'vitest';
import { claude, hasClaude, tinyClaude } from '../support/claude.ts';
import { compaction, withCompactions } from '../support/fake-host/compaction.ts';
import { outcomeOf } from '../support/loop-fakes.ts';
import {
  finish,
  followUp,
  judgement,
  next,
  review,
  round,
  say,
  shell,
  spawn,
  wait,
  write,
} from '../support/replies.ts';
import { maker, opening, step, tiny } from '../support/tiny.ts';

const judged = opening('a', { done: [{ judge: 'The README explains a' }] });

/** The protocol and the role files speak of "an [lh] message", and the fake host shows neither. */
const kitsWords = (text) => text.match(/\[lh\] [A-Z][^:.\n]*/g);

test('the fake host and Codex give one script the same journal, and each request the same words', async () => {
  const script = withCompactions({
    root: [
      ...[spawn({ agent_type: 'explorer' }), wait()],
      ...[next(judged), spawn({ model: 'no-such-model' }), spawn(), wait()],
      ...round(step('a')),
      followUp(),
      write({ own: 'own' }),
      compaction,
      ...finish(),
      ...review(),
      ...finish(),
    ],
    children: [
      [say('Nothing to see.')],
      [write({ half: 'bad' }), { status: 400 }],
      [spawn({}), shell('true'), compaction, shell('true'), say('Done.'), ...maker('a')],
      [judgement('pass')],
    ],
  });
  const [fake, real] = await Promise.all(
    ['play', 'codex'].map(async (host) => {
      const project = await tiny({ repairs: 1, checks: [{ name: 'lint', run: '! grep -q bad {files}', on: 'edit' }] });
      const { requests } = await project[host](script);
      const run = await project.status();
      const events = project.read(`.git/lh/runs/${run.id}/journal.jsonl`).match(/"type":"(?!used|run|judge)[\w-]+"/g);
      const words = requests.map(({ role, index, turn, text }) => [
        `${role} ${index}, request ${turn}`,
        kitsWords(text),
      ]);
      return { outcome: outcomeOf(run), events, words: Object.fromEntries(words) };
    }),
  );
  expect(real.outcome).toMatchObject({ status: 'complete', rounds: [['interrupted', expect.any(String)], ['pass']] });
  expect(real.words['child 1, request 1']).toContain('[lh] After your edit, lint failed with exit code 1');
  expect(fake).toEqual(real);
});

test.skipIf(!hasClaude)(
  'Claude Code ends as the fake host does when a reviewer edits the tree, and when a veto is not taken',
  async () => {
    const script = {
      root: [
        ...[...round(judged), ...finish(), ...review()],
        ...[...finish(), ...review(), spawn({ agent_type: 'lh_reviewer' })],
        ...[...finish(), next({ stop: 'blocked' }), say('Blocked.')],
      ],
      children: [
        maker('a'),
        [write({ 'README.md': 'Explained.' }), judgement('pass')],
        [judgement('fail', 'It explains nothing')],
        [judgement('pass')],
      ],
    };
    const [fake, real] = [await tiny(), await tinyClaude()];
    await claude(real, script);
    await fake.play(script);
    const outcome = outcomeOf(await real.status());
    expect(outcome).toMatchObject({ status: 'paused', reviews: ['unreviewed', 'fail'] });
    expect(outcomeOf(await fake.status())).toEqual(outcome);
  },
);
