// A scratch clone that can run the original's tests, and never runs the original's code.
import * as fs from 'node:fs';
import { homedir } from 'node:os';
import { basename, delimiter, dirname, join, resolve, sep } from 'node:path';
import { execaSync } from 'execa';
import { Fixture, NPM_BIN } from '../../support/fixture.ts';
import { git } from './history.ts';

/** Caches that were made from another commit's code, and the kit's own files. */
const LEFT_OUT = /(^|\/)(__pycache__|\.(pytest|mypy|ruff)_cache)$|^(target|\.lh-state|\.codex)(\/|$)/;

/** Editable installs and launchers hold the project's absolute path. */
const MAY_HOLD_PATH = /\.(pth|egg-link)$|\/__editable__[^/]*\.py$|\/pyvenv\.cfg$|\/\.?bin\/[^/]+$|\/\.modules\.yaml$/;

/** Toolchains keep what they have downloaded under the real home, which the scratch home replaces. */
const DOWNLOADS = {
  CARGO_HOME: '.cargo',
  GOMODCACHE: 'go/pkg/mod',
  COREPACK_HOME: '.cache/node/corepack',
  YARN_GLOBAL_FOLDER: '.yarn/berry',
};

const isInside = (folder: string, path: string) => `${path}${sep}`.startsWith(`${folder}${sep}`);

function copy(original: string, clone: string, path: string): void {
  const [from, to] = [join(original, path), join(clone, path)];
  if (LEFT_OUT.test(path) || fs.lstatSync(to, { throwIfNoEntry: false })) return;
  const stats = fs.lstatSync(from);
  if (stats.isDirectory()) {
    fs.mkdirSync(to);
    for (const name of fs.readdirSync(from)) copy(original, clone, `${path}/${name}`);
  } else if (stats.isSymbolicLink()) {
    const link = fs.readlinkSync(from);
    const target = resolve(dirname(from), link);
    fs.symlinkSync(isInside(original, target) ? link.replace(original, () => clone) : target, to);
  } else if (stats.isFile()) {
    fs.copyFileSync(from, to, fs.constants.COPYFILE_FICLONE);
    const bytes = MAY_HOLD_PATH.test(from) ? fs.readFileSync(from) : undefined;
    if (bytes?.includes(original) && !bytes.includes(0)) {
      fs.writeFileSync(
        to,
        String(bytes).replaceAll(original, () => clone),
      );
    }
  }
}

function copyIgnored(original: string, clone: string): void {
  const listing = git(original, ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory']);
  const listed = listing.split('\0').filter((path) => path && !LEFT_OUT.test(path.replace(/\/$/, '')));
  // git also lists a folder that merely holds nothing but ignored files, and a commit may add to that.
  const paths = listed
    .filter((path) => !(path.endsWith('/') && listed.some((other) => other !== path && other.startsWith(path))))
    .map((path) => path.replace(/\/$/, ''));
  for (const path of paths) {
    fs.mkdirSync(dirname(join(clone, path)), { recursive: true });
    copy(original, clone, path);
  }
  // An older commit's rules may not cover them yet.
  const rules = paths.map((path) => `/${path.replace(/[\\*?[]/g, '\\$&')}\n`);
  fs.mkdirSync(join(clone, '.git/info'), { recursive: true });
  fs.appendFileSync(join(clone, '.git/info/exclude'), rules.join(''));
}

/**
 * `original` at `commit`, with its ignored files, or else with what `install` makes in the caller's own environment.
 * `temporary` is the clone's temporary folder.
 */
export function scratchClone(original: string, commit: string, temporary: string, install?: string): Fixture {
  const project = new Fixture({}, basename(original));
  fs.rmSync(project.repo, { recursive: true });
  git(project.dir, ['clone', '-q', '--no-checkout', '--no-hardlinks', original, project.repo]);
  project.git('checkout', '-q', '-B', 'replay', commit);
  project.git('remote', 'remove', project.git('remote'));
  if (install) execaSync(install, { cwd: project.repo, shell: true });
  else copyIgnored(original, project.repo);

  // The kit's own runners must not stand in for one that the project lacks.
  const folders = String(project.env.PATH).split(delimiter);
  project.env.PATH = folders.filter((folder) => folder !== NPM_BIN && !isInside(original, folder)).join(delimiter);
  project.env.TMPDIR = temporary;
  for (const [name, folder] of Object.entries(DOWNLOADS)) {
    const path = process.env[name] ?? join(homedir(), folder);
    if (fs.existsSync(path)) project.env[name] = path;
  }
  return project;
}
