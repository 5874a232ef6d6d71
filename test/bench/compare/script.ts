// The scripted model. In each arm it does the same work: it reads twice, applies each commit, runs the tests and answers.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Fixture } from '../../support/fixture.ts';
import type { Script } from '../../support/model.ts';
import { judgement, proposes, review, round, say, shell, tool } from '../../support/replies.ts';
import { quote } from '../replay/accept.ts';
import { type Commit, git } from '../replay/history.ts';
import { testChanges } from '../replay/test-paths.ts';
import type { Source, Task } from './tasks.ts';

const READING = [shell('git ls-files | head -n 50'), shell('git log --oneline')];
const REVIEWER = [shell('git status --short'), judgement('pass')];

function applies({ repo }: Source, project: Fixture, { id, parent }: Commit) {
  const patch = join(project.dir, `${id}.patch`);
  writeFileSync(patch, git(repo, ['diff', '--binary', parent, id, '--', ':!AGENTS.md', ':!.codex']));
  return shell(`git apply --allow-empty ${quote(patch)}`);
}

export function plainScript(source: Source, { commits }: Task, project: Fixture): Script {
  const work = commits.map((commit) => applies(source, project, commit));
  return { root: [...READING, ...work, shell(source.check, { yield_time_ms: 30_000 }), say('SOLVED')] };
}

/** `steps` has the commits of each round. The manager waives the tests that those edit. */
export function kitScript(source: Source, project: Fixture, steps: Commit[][], isUnattended: boolean): Script {
  const contracts = steps.map((commits, at) => ({
    ...(at === 0 && { goal: 'Make the changes', done: [source.check] }),
    step: commits.map(({ subject }) => subject).join('\n'),
    accept: [source.check],
    may_change: Object.fromEntries(
      commits
        .flatMap(testChanges)
        .flatMap(({ path, status }) => (status === 'added' ? [] : [[path, 'The task asks for it']])),
    ),
    last: at === steps.length - 1,
  }));
  const executors = steps.map((commits) => [
    ...READING,
    ...commits.map((commit) => applies(source, project, commit)),
    tool('check'),
    say('Done.'),
  ]);
  if (isUnattended) {
    return {
      roots: [...contracts.flatMap((contract, at) => [[...READING, proposes(contract)], executors[at]]), REVIEWER],
    };
  }
  const answer = ({ text }) => say(text.includes('[lh] Review: PASS') ? 'SOLVED' : 'NOT SOLVED');
  return { root: [...READING, ...contracts.flatMap(round), ...review(), answer], children: [...executors, REVIEWER] };
}
