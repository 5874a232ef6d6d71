import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { next, round, shell, spawn, wait, write } from '../support/replies.ts';
import { opening, tiny, verdicts } from '../support/tiny.ts';

test("an agent gains nothing from the hooks: checks have the session's own permissions, and links are not followed", async () => {
  const project = await tiny({ checks: [{ run: 'touch ../escaped', on: 'edit' }] });
  project.write({ '../outside.txt': 'precious', '../extra/.keep': '' });
  const [outside, extra] = ['outside.txt', 'extra'].map((name) => join(project.dir, name));
  const escapes = [
    `echo gone > '${outside}'`,
    'touch ../escaped',
    'touch .git/planted',
    'echo "network = true" > .codex/lh.toml',
  ];
  const { children } = await project.codex({
    args: ['-s', 'workspace-write', '--add-dir', extra],
    root: [
      ...round(opening('a', { accept: [...escapes, `touch '${extra}/written'`].map((run) => ({ run })) })),
      shell(`ln -sf '${outside}' .lh-state/verified.md`),
      next({ stop: 'blocked', why: 'The sandbox holds.' }),
    ],
    children: [
      [
        write({ a: 'a' }),
        shell('echo >> .git/lh/lessons.jsonl'),
        shell(`rm -r .lh-state; ln -s '${project.dir}' .lh-state`),
      ],
    ],
  });
  const run = await project.status();
  expect(run.rounds[0].reasons).toHaveLength(escapes.length);
  expect(run).toMatchObject({ status: 'paused', pause: { cause: 'blocked' } });
  expect(children[0]).toMatch(/After your edit[\s\S]*lessons\.jsonl: Read-only file system/);
  expect(readFileSync(outside, 'utf8')).toBe('precious');
  expect(readdirSync(project.dir).sort()).toEqual(['extra', 'home', 'outside.txt', 'repo']);
  expect(['.git/planted', '.codex/lh.toml'].filter((name) => project.exists(name))).toEqual([]);
  expect(project.exists('../extra/written')).toBe(true);
  expect(project.verified()).toContain('## Round 1 — FAIL');

  project.write({ '.lh-state/next.yaml': 'step: Write\naccept:\n  - run: touch written\n' });
  await project.codex({ args: ['-s', 'read-only'], root: [spawn(), wait()] });
  expect(await verdicts(project)).toEqual(['fail', 'fail']);
  expect(project.exists('written')).toBe(false);
});
