// Claude Code's sandbox is off unless set, and even then leaves most of `.git` open.
import { join, relative, resolve } from 'node:path';
import { isWithin, realPart } from '../../system/paths.ts';
import { shellFolders } from '../../system/search-path.ts';
import { CLAUDE_LAYOUT } from '../layout.ts';
import { deniedPaths, type Layer, listed, readLayers, ruleLayers, setting } from './settings.ts';

/** Where a session works: its folder, and the repository's git directory. */
export interface Workplace {
  root: string;
  commonDir: string;
}

export const guardedNames = ['.git', '.codex', CLAUDE_LAYOUT.folder, CLAUDE_LAYOUT.servers];

/** Claude Code runs `git` and more from its PATH outside the sandbox, so an activated `.venv/bin` must stay as it is. */
export const programFolders = (root: string, folders: string[]): string[] =>
  folders.map((folder) => realPart(resolve(root, folder))).filter((folder) => isWithin(root, folder));

/** What no agent may write, because it decides what runs outside the sandbox or holds the record. */
function guardedPaths({ root, commonDir }: Workplace, folders: string[]): string[] {
  const elsewhere = commonDir === join(root, '.git') ? [] : [commonDir];
  return [
    ...new Set([...guardedNames.map((name) => join(root, name)), ...elsewhere, ...programFolders(root, folders)]),
  ];
}

/** One invalid value makes Claude Code drop a whole file. A hook has this variable only if the file was loaded. */
const LOADED = 'LH_CONFINED';

/** For a hook: whether its session lacks the confining settings that are on disk. */
export const sessionDropped = (layers: Layer[]): boolean =>
  setting(layers, `env.${LOADED}`) !== undefined && process.env[LOADED] === undefined;

/** The settings that confine a session, for a file in the project. A deny rule binds commands and edit tools alike. */
export function confiningSettings(place: Workplace, folders = shellFolders()) {
  const { root } = place;
  // To deny the project itself would leave nothing to work on.
  const paths = guardedPaths(place, folders).filter((path) => path !== root);
  return {
    env: { [LOADED]: '1' },
    sandbox: {
      enabled: true,
      failIfUnavailable: true,
      autoAllowBashIfSandboxed: true,
      allowUnsandboxedCommands: false,
    },
    permissions: { deny: paths.map((path) => `Edit(/${isWithin(root, path) ? relative(root, path) : path})`) },
  };
}

/** The sandbox passes over a rule that has a glob's signs in it. One within the session's folder can leave that out. */
export const canBind = (folder: string, path: string): boolean =>
  !/[*?[\]]/.test(isWithin(folder, path) ? relative(folder, path) : path);

/** What the settings on disk leave open to an agent, in a sentence. `folders` is the session's PATH. */
export function unguarded(
  place: Workplace,
  folders = shellFolders(),
  layers = readLayers(place.root),
): string | undefined {
  const { root } = place;
  const is = (key: string) => setting(layers, `sandbox.${key}`);
  if (is('enabled') !== true || is('filesystem.disabled') === true) return "Claude Code's sandbox is off.";
  if (is('failIfUnavailable') !== true) return 'Claude Code would go on unconfined if its sandbox did not start.';
  if (is('allowUnsandboxedCommands') !== false) return "A command may leave Claude Code's sandbox.";
  const denied = deniedPaths(ruleLayers(layers), 'Edit', root).filter((path) => canBind(root, path));
  const open = guardedPaths(place, folders).find((path) => !denied.some((folder) => isWithin(folder, path)));
  if (open === undefined) return undefined;
  const name = relative(root, open) || '.';
  return programFolders(root, folders).includes(open)
    ? `The PATH has ${name}, where an agent could plant a program that Claude Code would run outside the sandbox.`
    : `No deny rule keeps agents from writing ${name}.`;
}

/** Whether every command is confined, and the user has said that a confined one needs no approval. */
export function confinesAllCommands(place: Workplace, folders: string[]): boolean {
  const layers = readLayers(place.root);
  return (
    setting(layers, 'sandbox.autoAllowBashIfSandboxed') === true &&
    listed(layers, 'sandbox.excludedCommands').length === 0 &&
    !sessionDropped(layers) &&
    unguarded(place, folders, layers) === undefined
  );
}
