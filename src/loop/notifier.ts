// The user's `notify` program. It runs outside the sandbox, so it may be nothing that an agent can write.
import { type ChildProcess, type StdioOptions, spawn } from 'node:child_process';
import { homedir, tmpdir } from 'node:os';
import { dirname, isAbsolute, join, parse, resolve } from 'node:path';
import { readSettings } from '../config/lh-toml.ts';
import { mainRoot, worktreesFolder } from '../git/run-worktrees.ts';
import { LAYOUT } from '../hosts/layout.ts';
import type { Turn } from '../journal/events.ts';
import type { Project } from '../project/project.ts';
import { InputError } from '../system/errors.ts';
import { realPart, resolvesWithin } from '../system/paths.ts';
import { CLI } from '../system/self.ts';

export interface Notifier {
  argv: string[];
  /** Many a program loads code from its working folder, so this is never in the repository. */
  cwd: string;
  /** Variables that lead into the repository, as PYTHONPATH may. */
  unset: string[];
}

/** What a watcher waits for the end of: a call of `run`, or a turn of the user's own session. */
export type Watched = { call: number } | { run: string; turn: Turn; transcript: string | null; since: string };

/** The hidden command that watches. */
export const WATCH_COMMAND = 'watch-and-notify';

function agentsMayWrite({ repo, root }: Project): (path: string) => boolean {
  // Whoever keeps the repository itself in a temporary folder has nothing there that is safe from an agent.
  const temporary = ['/tmp', tmpdir()].map(realPart).filter((folder) => !resolvesWithin(folder, repo.root));
  const open = [repo.root, mainRoot(repo), worktreesFolder(repo), ...temporary];
  const isOpen = (path: string) =>
    open.some((folder) => resolvesWithin(folder, path)) && !resolvesWithin(join(root, dirname(LAYOUT.settings)), path);
  return (path) => isOpen(resolve(path)) || isOpen(realPart(resolve(path)));
}

/** Undefined if the user has set none. Throws if it names a file that an agent can write. */
export function notifierOf(project: Project): Notifier | undefined {
  const { notify = [] } = readSettings(project.root);
  if (notify.length === 0) return undefined;
  const isAgents = agentsMayWrite(project);
  const argv = notify.map((word, index) => {
    const isProjects = /^(\.[/\\])?\.codex[/\\]/.test(word) || (index === 0 && /^[^~].*[/\\]/.test(word));
    const path = isProjects ? resolve(project.root, word) : word.replace(/^~(?=[/\\])/, homedir);
    if (!isAbsolute(path) || !isAgents(path)) return path;
    throw new InputError(
      `notify in ${LAYOUT.settings} runs outside the sandbox, and an agent can write ${path}. Keep that file in .codex/ or in your home folder.`,
    );
  });
  const leadsIn = (value = '') => [project.repo.root, mainRoot(project.repo)].some((root) => value.includes(root));
  const unset = Object.keys(process.env).filter((name) => !/^(PATH|HOME)$/i.test(name) && leadsIn(process.env[name]));
  return { argv, unset, cwd: isAgents(homedir()) ? parse(project.root).root : homedir() };
}

/** Starts the process that will notify. It outlives this one, so it can tell of a death too. */
export function startWatcher(
  project: Project,
  notifier: Notifier | undefined,
  watched: Watched,
  stdio: StdioOptions,
): ChildProcess {
  const args = [CLI, WATCH_COMMAND, JSON.stringify({ notifier, watched })];
  const child = spawn(process.execPath, args, { cwd: project.root, detached: true, windowsHide: true, stdio });
  child.on('error', () => {}).unref();
  return child;
}
