// Package caches that an executor can write. The user's own are under HOME, which the sandbox keeps read-only.
import * as fs from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { tableOf } from '../../hosts/codex/config-files.ts';
import { loopbackProfile } from '../../hosts/codex/session-loopback.ts';
import { latestTurn } from '../../hosts/codex/transcript.ts';
import type { Project } from '../../run/project.ts';
import { ifPresent, writeAtomic } from '../../system/files.ts';
import { quote } from '../../system/shell.ts';
import { shareScript } from '../../toolchains/probes/install.ts';
import { readRecord } from './records.ts';

const home = (privateDir: string) => join(privateDir, 'packages');
const recordOf = (privateDir: string) => join(home(privateDir), 'folder.json');
const cargoHome = (privateDir: string) => join(home(privateDir), 'cargo');

/** The writable folder, unless the system has cleared it away. Anyone may have taken its name since. */
function keptFolder(privateDir: string): string | undefined {
  const folder = readRecord<{ folder: string }>(recordOf(privateDir))?.folder;
  const stats = folder ? ifPresent(() => fs.lstatSync(folder)) : undefined;
  return stats?.isDirectory() && stats.uid === process.getuid?.() ? folder : undefined;
}

function writableFolder(privateDir: string): string {
  const kept = keptFolder(privateDir);
  if (kept) return kept;
  const folder = fs.mkdtempSync(join(fs.realpathSync.native(tmpdir()), 'lh-packages-'));
  fs.mkdirSync(home(privateDir), { recursive: true });
  writeAtomic(recordOf(privateDir), JSON.stringify({ folder }));
  return folder;
}

/**
 * A home for Cargo that is the user's but for its downloads. It is where no agent can write, since a config there
 * decides what `cargo test` runs.
 */
function linkCargoHome(privateDir: string, folder: string): void {
  const theirs = process.env.CARGO_HOME || join(homedir(), '.cargo');
  const downloads = ['registry', 'git', '.package-cache', '.package-cache-mutate'];
  const kept = ['config.toml', 'config', 'credentials.toml', 'credentials', 'bin'].filter((name) =>
    fs.existsSync(join(theirs, name)),
  );
  fs.rmSync(cargoHome(privateDir), { recursive: true, force: true });
  fs.mkdirSync(cargoHome(privateDir));
  for (const name of kept) fs.symlinkSync(join(theirs, name), join(cargoHome(privateDir), name));
  for (const name of downloads) fs.symlinkSync(join(folder, 'cargo', name), join(cargoHome(privateDir), name));
}

function shareLine(privateDir: string, folder: string, tools: string[]): string {
  const argv = [process.execPath, shareScript(privateDir), folder, cargoHome(privateDir), ...tools];
  return `eval "$(${argv.map(quote).join(' ')})"`;
}

/** Whether the session's commands can reach a registry. Undefined where they can write the user's caches anyway. */
function reachesOut(project: Project, transcript: string | null): boolean | undefined {
  const permissions = transcript === null ? undefined : latestTurn(transcript)?.permissions;
  if (permissions && permissions.type !== 'managed') return undefined;
  const loopback = loopbackProfile(project.cwd);
  return permissions?.network === 'enabled' && (!loopback || 'domains' in tableOf(loopback.network));
}

const exports = (variables: Record<string, string>): string[] =>
  Object.entries(variables).map(([name, value]) => `export ${name}=${quote(value)}`);

/** pnpm reads npm's variables, and npm warns of those that it does not know. So only a pnpm project gets them. */
function pnpmVariables(folder: string, isInUse: boolean): Record<string, string> {
  if (!isInUse) return { PNPM_HOME: join(folder, 'pnpm') };
  const settings = {
    store_dir: join(folder, 'pnpm/store'),
    cache_dir: join(folder, 'pnpm/cache'),
  };
  return Object.fromEntries(
    Object.entries(settings).flatMap(([key, value]) => ['npm', 'pnpm'].map((tool) => [`${tool}_config_${key}`, value])),
  );
}

/** pnpm adds nothing to a node_modules that was linked from another store, and asks before it replaces one. */
const PNPM_RELINK = 'pnpm install --config.confirm-modules-purge=false';

/** The tools that cannot so much as run a test without a cache to write in. */
const NEED_A_CACHE = { 'go.mod': 'go', 'go.work': 'go', 'uv.lock': 'uv' };

/**
 * Writes the file that points an executor's caches at a writable folder, and gives the line of its brief that says so.
 * Undefined where none is needed. `transcript` is that of any thread in the session.
 */
export function executorCaches(project: Project, transcript: string | null): string | undefined {
  const online = process.platform === 'win32' ? undefined : reachesOut(project, transcript);
  const has = (name: string) =>
    [project.cwd, project.root, project.repo.root].some((dir) => fs.existsSync(join(dir, name)));
  const needy = [...new Set(Object.entries(NEED_A_CACHE).flatMap(([name, tool]) => (has(name) ? [tool] : [])))];
  if (online === undefined || (!online && needy.length === 0)) return undefined;
  const { privateDir } = project.repo;
  const folder = writableFolder(privateDir);
  const script = exports({ GOCACHE: join(folder, 'go-build'), UV_CACHE_DIR: join(folder, 'uv') });
  if (online) {
    linkCargoHome(privateDir, folder);
    const variables = { npm_config_cache: join(folder, 'npm'), ...pnpmVariables(folder, has('pnpm-lock.yaml')) };
    script.push(...exports(variables), shareLine(privateDir, folder, ['goGet', 'cargo']));
  } else script.push(addedPackages(privateDir) ?? '');
  const file = join(home(privateDir), 'env.sh');
  writeAtomic(file, `${script.join('\n')}\n`);
  const what = online ? 'adds a dependency or uses go, cargo or uv' : `uses ${needy.join(' or ')}`;
  const relink = online && has('pnpm-lock.yaml') ? ` Run \`${PNPM_RELINK}\` that way before \`pnpm add\`.` : '';
  return `The caches under HOME are read-only. Put \`. ${quote(file)} &&\` before a command that ${what}.${relink}`;
}

/** For checks: a shell line that lets Go and Cargo find what an executor downloaded, if one did. */
export function addedPackages(privateDir: string): string | undefined {
  const folder = keptFolder(privateDir);
  if (!folder) return undefined;
  const downloads = { go: 'go/pkg/mod/cache/lock', cargo: 'cargo/.package-cache' };
  const tools = Object.entries(downloads).flatMap(([tool, sign]) => (fs.existsSync(join(folder, sign)) ? [tool] : []));
  return tools.length > 0 ? shareLine(privateDir, folder, tools) : undefined;
}
