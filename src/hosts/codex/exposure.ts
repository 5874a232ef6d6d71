// What is left open when the session's PATH has a folder that an agent can write. The kit guards the PATH of all that it
// starts, but cannot change that of Codex, which runs `git` outside the sandbox whenever a turn or a subagent begins.
import { renameSync, symlinkSync } from 'node:fs';
import { basename, delimiter, dirname, join } from 'node:path';
import { attempt } from '../../system/errors.ts';
import { beganGuarded, isAgents, isTemporary, programIn, realFolder, usersFolders } from '../../system/search-path.ts';
import { advice } from '../../system/self.ts';
import { tableOf } from '../../system/table.ts';
import { clip, oneLine } from '../../system/text.ts';
import type { Place } from '../host.ts';
import { SERVER } from '../launcher.ts';
import { LAYOUT } from '../layout.ts';
import { codexProgram, isCodexLinks } from './binary.ts';
import { readConfig } from './config-files.ts';

export type Exposure =
  /** Codex itself is in the repository, or would take its `git` from where an agent can write. */
  | { cause: 'codex' | 'git'; path: string }
  /** Hook entries that guard no PATH would look for `node` or `git` in this folder first. */
  | { cause: 'entries'; path: string }
  /** Codex would look for `git` in this folder first, and has no folder of its own to hold the real one. */
  | { cause: 'unpinned'; path: string };

const gitIn = (folders: string[]) =>
  programIn(
    folders.filter((folder) => !isCodexLinks(folder)),
    'git',
  );

const ownGit = () => gitIn((process.env.PATH ?? '').split(delimiter));

/**
 * From a hook, puts the real `git` in Codex's own folder of links, where Codex looks before any folder that an agent
 * can write. The link goes when that Codex ends. Gives what is left open if this cannot be done.
 */
export function pinGit(root: string, folders: string[]): Exposure | undefined {
  const isOpen = (folder: string) => isAgents(root, folder) || isTemporary(realFolder(folder) ?? folder);
  const before = folders.slice(
    0,
    Math.max(
      0,
      folders.findIndex((folder) => gitIn([folder])),
    ),
  );
  const open = before.findIndex(isOpen);
  if (open < 0) return undefined;
  const [links, git] = [before.slice(0, open).find(isCodexLinks), ownGit()];
  if (links && git) attempt(() => symlinkSync(git, join(links, 'git')));
  if (links && programIn([links], 'git')) return undefined;
  const path = before.find((folder) => isAgents(root, folder));
  return path === undefined ? undefined : { cause: 'unpinned', path: path || '.' };
}

/** The `git` that a search of `folders` finds, if it is not the kit's own. */
function strayGit(folders = usersFolders()): string | undefined {
  const [theirs, ours] = [gitIn(folders), ownGit()];
  const real = (program: string) => join(realFolder(dirname(program)) ?? '', basename(program));
  return theirs && ours && real(theirs) !== real(ours) ? real(theirs) : undefined;
}

/** Keeps the next Codex from finding a stray `git`, and keeps the file for the user to look at. */
export function setAsidePlanted(): { program: string; movedTo: string } | undefined {
  const program = strayGit();
  if (!program) return undefined;
  const movedTo = `${program}.planted-${Date.now()}`;
  renameSync(program, movedTo);
  return { program, movedTo };
}

function searchedFirst(root: string, folders: string[]): string | undefined {
  const found = ['node', 'git'].map((name) =>
    folders.findIndex((folder) => !isAgents(root, folder) && programIn([folder], name)),
  );
  return folders.slice(0, found.includes(-1) ? undefined : Math.max(...found)).find((folder) => isAgents(root, folder));
}

export function codexExposure(root: string): Exposure | undefined {
  const path = codexProgram();
  return path !== 'codex' && isAgents(root, dirname(path)) ? { cause: 'codex', path } : undefined;
}

/** For a Codex that has `folders` as its PATH. `entriesGuard`: its hooks and their server start on a guarded PATH. */
export function sessionExposure(root: string, folders: string[], entriesGuard: boolean): Exposure | undefined {
  const git = strayGit(folders);
  if (git) return { cause: 'git', path: git };
  const folder = entriesGuard ? undefined : searchedFirst(root, folders);
  return folder === undefined ? codexExposure(root) : { cause: 'entries', path: folder || '.' };
}

/** The risk, and its fix. */
export function exposureText({ cause, path }: Exposure, platform = process.platform): [string, string] {
  const [where, without] = [clip(oneLine(path), 400), `without that folder on the PATH, or use ${advice('run')}`];
  const risks = {
    codex: [`Codex runs from ${where}, where an agent could replace it.`, 'Install Codex outside the repository.'],
    git: [
      `Codex would run ${where} outside the sandbox, and an agent can write there.`,
      `Remove that file if it is not yours. Or else start Codex ${without}.`,
    ],
    unpinned: [
      `The PATH has ${where}, where an agent could plant a \`git\` that Codex would run outside the sandbox.`,
      `Keep CODEX_HOME outside the repository and the temporary folder. Or else start Codex ${without}.`,
    ],
    entries: [
      `The PATH has ${where}, where an agent could plant a \`node\` that these hook entries would run outside the sandbox.`,
      `${platform === 'win32' ? 'Start' : `Renew them with ${advice('init --trust')} and restart Codex. Or else start`} Codex ${without}.`,
    ],
  } satisfies Record<Exposure['cause'], [string, string]>;
  return risks[cause];
}

function serverGuards(root: string): boolean {
  const servers = tableOf(attempt(() => readConfig(join(root, LAYOUT.config)))?.mcp_servers);
  return tableOf(servers[SERVER.name]).command !== 'node';
}

/** From a hook: closes what can be closed, and tells what is left open. */
export function exposure({ root, repo }: Place): string | undefined {
  const open =
    sessionExposure(repo.root, usersFolders(), beganGuarded() && serverGuards(root)) ??
    pinGit(repo.root, usersFolders());
  return open && exposureText(open).join(' ');
}
