// Where Codex finds a project's hooks and its trust. For a linked worktree, both are the main checkout's.
import { join } from 'node:path';
import { LAYOUT } from '../../hosts/layout.ts';
import type { Project } from '../../project/project.ts';
import { InputError } from '../../system/errors.ts';
import { readText } from '../../system/files.ts';
import type { Table } from '../../system/table.ts';
import { MAX_FILE_BYTES } from '../changes.ts';
import { inMainCheckout, mainCheckout } from '../checkouts.ts';
import { hasEntries, parseConfig } from './config-file.ts';

export const hasOwnHooks = (project: Project): boolean => inMainCheckout(project) === project.root;

export const hooksFile = (project: Project): string => join(inMainCheckout(project), LAYOUT.config);

export const configIn = (dir: string): Table =>
  parseConfig(readText(join(dir, LAYOUT.config), MAX_FILE_BYTES, LAYOUT.config));

/** The config that supplies the project's hooks. */
export const hooksConfig = (project: Project): Table => configIn(inMainCheckout(project));

/** The folders on which Codex looks for the user's decision to trust, in its order. */
export const trustFolders = (project: Project): string[] => [project.root, project.repo.root, mainCheckout(project)];

export function requireHooksInMainCheckout(project: Project): void {
  if (hasOwnHooks(project) || hasEntries(hooksConfig(project))) return;
  throw new InputError(
    `This is a linked worktree, and Codex takes its hooks from the main checkout. Run \`init\` in ${inMainCheckout(project)} first, then here. ` +
      'If that is a bare repository, use an ordinary clone.',
  );
}
