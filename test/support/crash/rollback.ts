// `rollback 0` over edits, deletions, new files and a folder that became a file, with work that no checkpoint holds.
import { readdirSync } from 'node:fs';
import { findProject } from '../../../src/project/project.ts';
import { Fixture } from '../fixture.ts';
import { filesOf, RecordedRun, undoRollback } from '../recorded-run.ts';
import { withUsersWork } from './case.ts';
import { attemptKit, differences, harmsOf, type Scenario } from './scenario.ts';

const text = (words: string) => `${words}\n`.repeat(1000);
const BASELINE = { edited: text('old'), 'deep/er/gone': text('gone'), 'swap/inner': 'in', 'deep/edited': 'old' };

async function prepare(): Promise<Fixture> {
  const run = await RecordedRun.open(withUsersWork(new Fixture(BASELINE)));
  await run.round('pass', { edited: text('new'), 'deep/er': null, swap: null, 'new/file': text('added') });
  await run.round('fail', { swap: 'a file', 'deep/edited': text('new') });
  await run.endTurn();
  run.fixture.write({ edited: text("the user's"), 'new/unsaved': 'In no checkpoint.' });
  return run.fixture;
}

/** With `giveUp`, a rollback that was cut short is undone in place of being finished. */
const scenario = (giveUp: boolean): Scenario => ({
  faults: 3,
  prepare,
  subject(fixture, undisturbed) {
    const before = filesOf(fixture.repo);
    const state = async () => (await findProject(fixture.repo)).store.latest();
    let undoes = false;
    return {
      async attempt(env) {
        const { restoring, rollback } = (await state()) ?? {};
        if (undoes && !restoring) return { exitCode: 0, told: '' };
        // Once the undo is on record, a plain `rollback` finishes it.
        const args = undoes && rollback?.move === 'undo' ? [] : giveUp && restoring ? ['--undo'] : ['0'];
        undoes ||= args[0] === '--undo';
        return attemptKit(fixture, ['rollback', ...args, '--yes'], { env });
      },
      isFinished: ({ exitCode }) => exitCode === 0,
      harms() {
        const [now, target] = [filesOf(fixture.repo), filesOf(undisturbed.repo)];
        const isTorn = (name: string) => name in before && name in target && now[name] !== target[name];
        return harmsOf('lost file', differences(now, before).filter(isTorn));
      },
      async finalHarms() {
        const wrong = differences(filesOf(fixture.repo), undoes ? before : filesOf(undisturbed.repo));
        const staging = readdirSync(fixture.path('.git/lh')).filter((name) => name.startsWith('restore'));
        if (!undoes) await undoRollback(await findProject(fixture.repo));
        const now = filesOf(fixture.repo);
        return [
          ...harmsOf('wrong end', [...wrong, ...staging]),
          ...harmsOf(
            'lost file',
            differences(now, before).filter((name) => name in before),
          ),
          ...harmsOf(
            'wrong end',
            differences(now, before).filter((name) => !(name in before)),
          ),
          ...harmsOf('lost round', (await state())?.verified.length === 1 ? [] : ['1']),
        ];
      },
    };
  },
});

export const [rollingBack, givingUp] = [scenario(false), scenario(true)];
