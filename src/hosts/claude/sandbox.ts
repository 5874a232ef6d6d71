// Claude Code lends its sandbox to no other program, so the kit builds one from the same settings.

import { existsSync, lstatSync, mkdirSync, readdirSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, relative } from 'node:path';
import picomatch from 'picomatch';
import { otherHosts } from '../../system/bridge/address.ts';
import { type Confinement, confined } from '../../system/confine.ts';
import { attempt, InputError } from '../../system/errors.ts';
import { isWithin } from '../../system/paths.ts';
import { hasPrivateLoopback } from '../../system/platform.ts';
import { usersFolders } from '../../system/search-path.ts';
import { tableOf } from '../../system/table.ts';
import type { Reach, Sandbox } from '../sandbox.ts';
import { bridged } from '../sandbox.ts';
import { guardedNames, programFolders } from './confinement.ts';
import { claudeHome, deniedPaths, type Layer, listed, readLayers, sandboxPaths, setting } from './settings.ts';

/** What Claude Code hides from commands unless told otherwise, under the user's home. */
const CREDENTIALS = [
  '.ssh .aws .config/gcloud .azure .okta .gnupg',
  '.vault-token .terraformrc .terraform.d/credentials.tfrc.json',
].flatMap((names) => names.split(' '));

const OWN_SECRETS = ['.credentials.json', '.device-keys.json', 'daemon', 'file-history', 'ide'];

/** What it keeps commands from writing in a project, since a shell or an editor would run it. */
const STARTUP_FILES = '.bashrc .bash_profile .profile .zshrc .zprofile .gitconfig .gitmodules .ripgreprc .idea .vscode';

/** The one temporary folder that a session's commands can write. From here on it is this process's too. */
export function enterTemporaryFolder(): string {
  const uid = process.getuid?.();
  const folder = join(realpathSync.native(process.env.CLAUDE_CODE_TMPDIR || '/tmp'), `claude-${uid}`);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const stats = lstatSync(folder);
  if (!stats.isDirectory() || stats.uid !== uid) throw new InputError(`${folder} is not a folder of yours. Remove it.`);
  process.env.TMPDIR = folder;
  return folder;
}

function* filesBelow(folder: string, depth: number): Generator<string> {
  for (const entry of attempt(() => readdirSync(folder, { withFileTypes: true })) ?? []) {
    yield join(folder, entry.name);
    if (entry.isDirectory() && depth > 1 && entry.name !== '.git')
      yield* filesBelow(join(folder, entry.name), depth - 1);
  }
}

/** The files that a path or a glob names now. A glob that starts above the project is followed only within it. */
function expand(pattern: string, root: string): string[] {
  if (existsSync(pattern)) return [pattern];
  const isInside = isWithin(root, pattern);
  const scanned = picomatch.scan(isInside ? relative(root, pattern) : pattern);
  if (!scanned.isGlob) return [];
  const base = isInside ? join(root, scanned.base) : scanned.base;
  const isDeep = scanned.glob.includes('**');
  const matches = picomatch(scanned.glob, { dot: true });
  const files = filesBelow(
    isDeep && isWithin(base, root) ? root : base,
    isDeep ? Infinity : scanned.glob.split('/').length,
  );
  return [...files].filter((path) => matches(relative(base, path)));
}

/** The paths and globs that commands may not read. */
function hiddenPaths(layers: Layer[], cwd: string): string[] {
  const usual = setting(layers, 'sandbox.credentials.preset') === 'none' ? [] : CREDENTIALS;
  return [
    ...usual.map((name) => join(homedir(), name)),
    ...OWN_SECRETS.map((name) => join(claudeHome(), name)),
    ...['filesystem.denyRead', 'credentials.files'].flatMap((key) => sandboxPaths(layers, key)),
    ...deniedPaths(layers, 'Read', cwd),
  ];
}

/** The paths and globs that they may not write, though in their own folder. */
const readOnlyPaths = (layers: Layer[], root: string, cwd: string): string[] => [
  ...[root, cwd].flatMap((dir) => [...guardedNames, ...STARTUP_FILES.split(' ')].map((name) => join(dir, name))),
  ...programFolders(root, usersFolders()).filter((folder) => folder !== root),
  ...sandboxPaths(layers, 'filesystem.denyWrite'),
  ...deniedPaths(layers, 'Edit', cwd),
];

/** What the session's agents may do with an absolute path. It errs toward no: nothing above `cwd` is writable. */
export function claudeAccess(root: string, cwd: string, alsoHidden: string[]) {
  const layers = readLayers(root);
  const among = (patterns: string[]) => {
    const paths = patterns.flatMap((pattern) => [pattern, ...expand(pattern, root)]);
    return (path: string) => paths.some((top) => isWithin(top, path));
  };
  const isHidden = among([...hiddenPaths(layers, cwd), ...alsoHidden]);
  const isReadOnly = among(readOnlyPaths(layers, root, cwd));
  return {
    mayRead: (path: string) => !isHidden(path),
    mayWrite: (path: string) => isWithin(cwd, path) && !isHidden(path) && !isReadOnly(path),
  };
}

/** `alsoHidden`: what a session hides by settings that are in no file. */
export function claudeSandbox(root: string, cwd: string, reach: Reach, alsoHidden: string[] = []): Sandbox {
  const layers = readLayers(root);
  const temporary = enterTemporaryFolder();
  const named = (patterns: string[]) => [...new Set(patterns)].flatMap((pattern) => expand(pattern, root));
  const secrets = listed(layers, 'sandbox.credentials.envVars').flatMap(({ item }) => [
    '-u',
    String(tableOf(item).name),
  ]);
  // Claude Code keeps its own files there, one folder a project.
  const claudes = () => readdirSync(temporary).filter((name) => /^(-|plugin-|bash-)/.test(name));
  const sessions = listed(layers, 'sandbox.network.allowedDomains').map(({ item }) => String(item));
  const shared = {
    domains: [...otherHosts(reach.hosts ?? []), ...(reach.network ? sessions : [])],
    loopback: reach.network || reach.loopback || setting(layers, 'sandbox.network.allowLocalBinding') === true,
  };
  const sandbox: Sandbox = (argv, readOnly = []) => {
    const writable = [cwd, temporary, ...sandboxPaths(layers, 'filesystem.allowWrite'), ...(reach.writable ?? [])];
    const confinement: Confinement = {
      writable: writable.filter((path) => !readOnly.some((folder) => isWithin(folder, path))),
      readOnly: [
        ...named(readOnlyPaths(layers, root, cwd)),
        ...claudes().map((name) => join(temporary, name)),
        ...readOnly,
      ],
      hidden: named([...hiddenPaths(layers, cwd), ...alsoHidden]),
      shown: sandboxPaths(layers, 'filesystem.allowRead'),
      network: reach.network,
      ...shared,
    };
    return confined(confinement, ['/usr/bin/env', ...secrets, `TMPDIR=${temporary}`, ...argv]);
  };
  sandbox.isPrivate = !reach.network && hasPrivateLoopback(process.platform);
  return bridged(sandbox, reach.hosts);
}
