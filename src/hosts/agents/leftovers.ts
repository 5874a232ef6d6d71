// The empty folders that are made in a project for agents' sake. They are listed on disk, so that the next `run` can
// clear a killed one's.
import { appendFileSync, existsSync, mkdirSync, readdirSync, rmdirSync, rmSync } from 'node:fs';
import { join, sep } from 'node:path';
import { attempt } from '../../system/errors.ts';
import { tailLines } from '../../system/line-tail.ts';
import { CLAUDE_LAYOUT } from '../layout.ts';

/** A sandbox can guard only what is there, so empty folders stand in. Git sees none of them. */
const STAND_INS = ['.codex', CLAUDE_LAYOUT.folder, CLAUDE_LAYOUT.servers];

/** What the agents' own sandboxes make, and may leave. */
const THEIRS = ['.agents', '.aws', `${CLAUDE_LAYOUT.folder}/.cc-writes`];

/** Whether a path is such a folder. One may come and go at any moment, and is no part of the work. */
export const isPlaceholder = (path: string): boolean =>
  [...THEIRS, ...STAND_INS].some((name) => path.endsWith(sep + join(name))) &&
  attempt(() => readdirSync(path).length) === 0;

const listIn = (folder: string): string => join(folder, 'leftovers.jsonl');

/** `folder` keeps the list, where no agent can write. */
export function makeStandIns(folder: string, cwd: string): void {
  for (const name of [...THEIRS, ...STAND_INS].filter((name) => !existsSync(join(cwd, name)))) {
    appendFileSync(listIn(folder), `${JSON.stringify({ ifEmpty: join(cwd, name) })}\n`);
    if (STAND_INS.includes(name)) mkdirSync(join(cwd, name));
  }
}

/** Call it only when no agent is left. */
export function clearLeftovers(folder: string): void {
  for (const line of tailLines(listIn(folder))()) attempt(() => rmdirSync(JSON.parse(line).ifEmpty));
  rmSync(listIn(folder), { force: true });
}
