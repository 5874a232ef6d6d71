// A change to the hooks and the matching change to the user's trust are two writes, and the second can be worked out
// only before the first. So it is noted down, and whichever of `init` and `uninstall` comes after a kill makes it.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Request } from '../../hosts/codex/app-server.ts';
import { type Edit, editUserConfig, readView } from '../../hosts/codex/trust.ts';
import { LAYOUT } from '../../hosts/layout.ts';
import type { Project } from '../../project/project.ts';
import { writeAtomic } from '../../system/files.ts';
import { readStored } from '../../system/stored-json.ts';
import type { Table } from '../../system/table.ts';
import type { FileEdit } from '../changes.ts';
import { parseConfig } from './config-file.ts';
import { carryTrust, handlersOf } from './handlers.ts';
import { configIn, hasOwnHooks, hooksFile } from './place.ts';

interface TrustMoves {
  root: string;
  /** A digest of the hooks that the edits are right for. */
  hooks: string;
  edits: Edit[];
}

const noteFile = ({ repo }: Project): string => join(repo.privateDir, 'trust-moves.json');

const digestOf = (config: Table): string =>
  createHash('sha256')
    .update(JSON.stringify(handlersOf(config)))
    .digest('hex');

/** Call this before the changes are made. */
export async function noteTrustMoves(request: Request, project: Project, changes: FileEdit[]): Promise<void> {
  await makeTrustMoves(request, project);
  const { root, repo } = project;
  const config = changes.find(({ name }) => name === LAYOUT.config);
  if (!config?.text || !hasOwnHooks(project)) return;
  const [was, is] = [parseConfig(config.text), parseConfig(config.next)];
  const edits = carryTrust(hooksFile(project), was, is, (await readView(request, root)).user.hooks?.state ?? {});
  if (edits.length === 0) return;
  mkdirSync(repo.privateDir, { recursive: true });
  writeAtomic(noteFile(project), JSON.stringify({ root, hooks: digestOf(is), edits } satisfies TrustMoves));
}

/** Makes the noted edits, if the change that they go with was made. */
export async function makeTrustMoves(request: Request, project: Project): Promise<void> {
  const note = readStored<TrustMoves>(noteFile(project));
  if (note && note.hooks === digestOf(configIn(note.root))) await editUserConfig(request, note.edits);
  forgetTrustMoves(project);
}

export const hasTrustMoves = (project: Project): boolean => existsSync(noteFile(project));

export function forgetTrustMoves(project: Project): void {
  rmSync(noteFile(project), { force: true });
}
