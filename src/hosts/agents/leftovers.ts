// The folders that are made for agents' sake. They are listed on disk, so that the next `run` can clear a killed one's.
import { appendFileSync, existsSync, mkdirSync, mkdtempSync, realpathSync, rmdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { attempt } from '../../system/errors.ts';
import { tailLines } from '../../system/line-tail.ts';
import { MOUNT_POINTS } from '../codex/exec.ts';
import { CLAUDE_LAYOUT } from '../layout.ts';

/** A sandbox can guard only what is there, so empty folders stand in. Git sees none of them. */
const STAND_INS = ['.codex', CLAUDE_LAYOUT.folder, CLAUDE_LAYOUT.servers];

/** What the agents' own sandboxes make, and may leave. */
const THEIRS = [...MOUNT_POINTS, `${CLAUDE_LAYOUT.folder}/.cc-writes`];

type Leftover = { state: string } | { ifEmpty: string };

const listIn = (folder: string): string => join(folder, 'leftovers.jsonl');
const note = (folder: string, leftover: Leftover) => appendFileSync(listIn(folder), `${JSON.stringify(leftover)}\n`);

/** `folder` keeps the list, where no agent can write. */
export function makeStateFolder(folder: string): string {
  const state = mkdtempSync(join(realpathSync.native(tmpdir()), 'lh-agent-'));
  note(folder, { state });
  return state;
}

export function makeStandIns(folder: string, cwd: string): void {
  for (const name of [...THEIRS, ...STAND_INS].filter((name) => !existsSync(join(cwd, name)))) {
    note(folder, { ifEmpty: join(cwd, name) });
    if (STAND_INS.includes(name)) mkdirSync(join(cwd, name));
  }
}

/** Call it only when no agent is left. */
export function clearLeftovers(folder: string): void {
  for (const line of tailLines(listIn(folder))()) {
    // An agent may leave a folder that cannot be emptied, as Go's caches are.
    attempt(() => {
      const leftover: Leftover = JSON.parse(line);
      if ('state' in leftover) rmSync(leftover.state, { recursive: true, force: true });
      else rmdirSync(leftover.ifEmpty);
    });
  }
  rmSync(listIn(folder), { force: true });
}
