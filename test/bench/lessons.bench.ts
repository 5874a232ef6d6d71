// How many of the lessons that a step needs reach its brief, from a full store. `-- --tuning` leaves the held-out steps unseen.
import { readFileSync } from 'node:fs';
import { idOf } from '../../src/journal/wording-id.ts';
import { chooseLessons, fitting } from '../../src/lessons/choose.ts';
import { HELD_OUT, type Labelled, TUNING } from './lessons/steps.ts';
import { median, printTable } from './table.ts';

/** In the order of their ids, which is as good as a shuffle: no topic is more recent than another. */
function store() {
  const [, ...topics] = readFileSync(new URL('lessons/lessons.txt', import.meta.url), 'utf8').split('\n## ');
  const lessons = topics.flatMap((topic) => {
    const [heading = '', ...texts] = topic.trim().split('\n');
    const [name, ...near] = heading.split(/:? /);
    return texts.map((text, at) => ({ label: `${name}.${at + 1}`, id: idOf(text), text, paths: [], near }));
  });
  return lessons.sort((first, second) => first.id.localeCompare(second.id));
}

export default async function lessons(options: string[]): Promise<void> {
  const all = store();
  const wordsOf = (text: string) => new Set(text.toLowerCase().match(/\w{4,}/g));
  const ways = {
    'Most recent': async () => fitting(all),
    'Most shared words': async ([step, paths]: Labelled) => {
      const asked = wordsOf(`${step} ${paths}`);
      const shared = ({ text, near }) => [...wordsOf(`${text} ${near}`)].filter((word) => asked.has(word)).length;
      return fitting(all.toSorted((first, second) => shared(second) - shared(first)));
    },
    'The kit': ([step, paths]: Labelled) =>
      chooseLessons(all, { step, accept: [], scope: paths.split(' '), context: [] }),
  };
  const sets = options.includes('--tuning') ? { tuning: TUNING } : { tuning: TUNING, 'held out': HELD_OUT };
  const rows = [];
  for (const [set, steps] of Object.entries(sets)) {
    for (const [way, choose] of Object.entries(ways)) {
      const results = [];
      for (const labelled of steps) {
        const wanted = labelled[2].split(' ');
        const chosen = (await choose(labelled)).map(({ label }) => label);
        results.push({ wanted, chosen, found: wanted.filter((label) => chosen.includes(label)) });
      }
      const [found, wanted] = ['found', 'wanted'].map((key) => results.flatMap((result) => result[key]).length);
      const helped = results.filter((result) => result.found.length > 0).length;
      const recall = `${found} of ${wanted} (${Math.round((100 * found) / wanted)}%)`;
      rows.push([set, way, recall, `${helped} of ${steps.length}`, median(results.map(({ chosen }) => chosen.length))]);
    }
  }
  console.log(
    `${all.length} lessons, ${new Set(all.map(({ id }) => id)).size} after merging. The set is model-labelled.\n`,
  );
  printTable(['Steps', 'Chosen by', 'Recall', 'Steps with one or more', 'Lessons in a brief'], rows);
}
