import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Fixture } from './fixture.ts';
import { processesOf } from './processes.ts';
import { until } from './tiny.ts';

/** Gives a project a notifier that adds what it gets to a file in its working folder, and then does `more`. */
export function notifying(fixture: Fixture, more = '') {
  fixture.write({ '.codex/lh.toml': `notify = ["sh", "-c", "cat >> told.jsonl; ${more}"]\n` });
  const file = join(fixture.home, 'told.jsonl');
  const lines = () => (existsSync(file) ? readFileSync(file, 'utf8').split('\n').slice(0, -1) : []);
  return {
    told: () => lines().map((line) => JSON.parse(line)),
    allEnd: () => until(() => processesOf(fixture).length === 0),
  };
}
