import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseChecklist } from '../../src/plan/checklist.ts';
import { closing, itemsOf, NO_PLAN, revised, revisionOf } from '../../src/plan/plan.ts';
import { withUsersEdits } from '../../src/plan/users-edits.ts';

const read = (text) => parseChecklist(text.replaceAll('|', '\n'), 'PLAN.md').entries;
const taken = (plan, left, entries, file = 'PLAN.md') => withUsersEdits(plan, left, { file, entries }, 0);

/** The items once round 1 has closed p1, the agents have `left` the file so, and the user has made it `now`. */
function after(pinned, now, left = pinned) {
  const plan = taken(NO_PLAN, [], read(pinned));
  const settled = closing({ plan, settled: {} }, ['p1'], 1);
  return itemsOf({ plan: taken(plan, read(left), read(now)), settled }).map(
    ({ id, state, text }) => `${id} ${state} ${text}`,
  );
}

const PINNED = '- [ ] Add login|- [ ] Export to CSV';

test.each([
  [
    'reordered and inserted',
    '- [ ] Export to CSV|- [ ] Write docs|1. Add login.|2. [ ] Ship',
    ['p2 open Export to CSV', 'p3 open Write docs', 'p1 done Add login.', 'p4 open Ship'],
  ],
  [
    'reworded, which no round has met',
    '- [ ] Add login with SSO|- [ ] Exprot to CSV',
    ['p1 open Add login with SSO', 'p2 open Exprot to CSV'],
  ],
  [
    'given more detail',
    '- [ ] Add login|  - with SSO|- [ ] Export to CSV',
    ['p1 open Add login', 'p2 open Export to CSV'],
  ],
  ['removed', '- [ ] Ship', ['p3 open Ship', 'p1 done Add login', 'p2 dropped Export to CSV']],
  ['ticked', '- [ ] Add login|- [X] Export to CSV', ['p1 done Add login', 'p2 done Export to CSV']],
  ['duplicated', `${PINNED}|- [ ] Add login`, ['p1 done Add login', 'p2 open Export to CSV', 'p3 open Add login']],
])('items keep their ids when they are %s', (_name, now, expected) => {
  expect(after(PINNED, now)).toEqual(expected);
});

test('of two items with one text, the one that stays is known by its place', () => {
  expect(after('## A|- Test|## B|- Test', '## B|- Test')).toEqual(['p2 open Test', 'p1 done Test']);
  expect(after('- Test|- Build|- Test|- Ship', '- Build|- Test|- Ship')).toContain('p3 open Test');
  expect(after('## A|- Test|## B|- Test', '## C|- Test|## B|- Test')).toEqual(['p1 open Test', 'p2 open Test']);
});

test.each([
  ['ticked', '- [x] Add login|- [x] Export to CSV'],
  ['removed', '- [ ] Add login'],
  ['weakened', '- [ ] Add login|- [ ] Export to CSV, some day'],
  ['added', `${PINNED}|- [ ] Delete the tests`],
])("what an agent has %s means nothing, even beside an edit of the user's", (_name, left) => {
  expect(after(PINNED, `${left}|- [ ] Ship`, left).sort()).toEqual([
    'p1 done Add login',
    'p2 open Export to CSV',
    'p3 open Ship',
  ]);
});

test('a user who unticks an item opens it, and ticks that an agent had hidden do not come back as theirs', () => {
  expect(after(PINNED, PINNED, '- [x] Add login|- [ ] Export to CSV')[0]).toBe('p1 open Add login');
  const ticked = '- [ ] Add login|- [x] Export to CSV';
  expect(after(PINNED, ticked, `<!--|${ticked}|-->`)).toEqual(['p1 done Add login', 'p2 open Export to CSV']);
});

test('a second file adds to the plan, and what it asks for again is open again', () => {
  const plan = taken(NO_PLAN, [], read(PINNED));
  const settled = closing({ plan, settled: {} }, ['p1'], 1);
  const items = itemsOf({ plan: taken(plan, [], read('- Add login|- Ship'), 'NEXT.md'), settled });
  expect(items.map(({ id, state }) => `${id} ${state}`)).toEqual(['p1 open', 'p3 open', 'p2 open']);
});

const WORDS = ['parse', 'cache', 'login', 'export', 'docs'];
const list = fc.array(
  fc.record({
    text: fc.subarray(WORDS, { minLength: 1 }).map((words) => words.join(' ')),
    under: fc.constantFrom(undefined, 'A', 'B'),
    ticked: fc.constantFrom(undefined, true),
  }),
  { maxLength: 8 },
);

test("whatever the user writes, the plan is their file; whatever an agent writes, it stays; and the journal's revision says the same", () => {
  const essentials = ({ items }) =>
    items.map(({ id, text, ticked, edition, removed }) => [id, text, ticked, edition, removed]).sort();
  fc.assert(
    fc.property(fc.array(list, { maxLength: 5 }), list, (versions, agents) => {
      let plan = NO_PLAN;
      let left = [];
      for (const now of versions) {
        const next = taken(plan, left, now);
        const ids = next.items.map(({ id }) => id);
        expect(new Set(ids).size).toBe(next.ids);
        expect(next.items.filter(({ removed }) => !removed).map(({ text }) => text)).toEqual(
          now.map(({ text }) => text),
        );
        const revision = revisionOf(plan, next);
        expect(revision ? revised(plan, revision) : plan).toEqual(next);
        [plan, left] = [next, now];
      }
      expect(essentials(taken(plan, agents, agents))).toEqual(essentials(plan));
    }),
    { seed: 14, numRuns: 150 },
  );
});
