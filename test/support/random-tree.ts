// Random edits to a working tree, and what git itself makes of the result. All paths are raw.
import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import fc from 'fast-check';
import { diskPath, foldersAbove, lstatWithin } from '../../src/git/raw-paths.ts';
import { folderOf } from '../../src/system/folders.ts';
import type { Fixture } from './fixture.ts';
import { filesOf } from './recorded-run.ts';

// Few names, so that edits collide: files become folders, folders links, and so on.
const path = fc
  .array(fc.constantFrom('a', 'a', 'b c', 'x.log', '-\n*', 'caf\xe9'), { minLength: 1, maxLength: 3 })
  .map((names) => names.join('/'));
const bytes = fc.oneof(fc.constantFrom('x\r\ny\n', 'y\r\nx\n', '', '$Id$'), fc.uint8Array({ maxLength: 12 }));
const rules = fc
  .array(fc.constantFrom('*.log', '*.log', 'a', '/a', 'a/', 'b c/*', '!a', '!x.log', '*', '!.gitignore'), {
    maxLength: 3,
  })
  .map((lines) => lines.join('\n'));
const kind = fc.constantFrom(
  ...['file', 'file', 'file', 'file', 'program', 'link', 'remove'],
  ...['rename', 'rename', 'rules', 'rules', 'repository'],
);
const edit = fc.record({ kind, path, bytes, rules, pick: fc.nat(99) });

export const edits = (minLength: number) => fc.array(edit, { minLength, maxLength: 12, size: 'max' });

const isUtf8 = (raw: string) => !raw.includes('\xe9');

function makeFolder(root: string, raw: string): void {
  for (const folder of [raw, ...foldersAbove(raw)].filter(Boolean).reverse()) {
    const at = diskPath(root, folder);
    const stats = fs.lstatSync(at, { throwIfNoEntry: false });
    if (stats && !stats.isDirectory()) fs.unlinkSync(at);
    if (!stats?.isDirectory()) fs.mkdirSync(at);
  }
}

export function applyEdit(fixture: Fixture, { kind, path, bytes, rules, pick }): void {
  const root = fixture.repo;
  const present = [...new Set(Object.keys(filesOf(root)).flatMap((name) => [name, ...foldersAbove(name)]))];
  const picked = present[pick % present.length];
  const at = diskPath(root, path);
  if (kind === 'remove') {
    if (picked) fs.rmSync(diskPath(root, picked), { recursive: true });
    return;
  }
  if (kind === 'rename' && (!picked || overlaps(picked, path))) return;
  makeFolder(root, folderOf(path));
  if (kind === 'rules') fs.writeFileSync(diskPath(root, `${folderOf(path)}/.gitignore`), rules);
  else if (kind === 'repository') {
    const folder = folderOf(path) || 'a';
    if (!isUtf8(folder)) return;
    makeFolder(root, folder);
    const git = (...args: string[]) => fixture.git('-C', fixture.path(folder), ...args);
    git('init', '-q', '--template=');
    git('commit', '-q', '--allow-empty', '-m', 'Nested');
    if (pick % 3 === 0) fixture.write({ [`${folder}/.git/info/exclude`]: rules });
  } else {
    const inPlace = (kind === 'file' || kind === 'program') && fs.lstatSync(at, { throwIfNoEntry: false })?.isFile();
    if (!inPlace) fs.rmSync(at, { recursive: true, force: true });
    if (kind === 'rename') fs.renameSync(diskPath(root, picked as string), at);
    else if (kind === 'link') fs.symlinkSync('../a', at);
    else {
      fs.writeFileSync(at, bytes);
      fs.chmodSync(at, kind === 'program' ? 0o755 : 0o644);
    }
  }
}

/** Whether the two are the same path, or one lies in the other. */
export const overlaps = (one: string, other: string): boolean =>
  `${one}/`.startsWith(`${other}/`) || `${other}/`.startsWith(`${one}/`);

/** The files that git does not ignore, and the nested repositories that are no submodules. Each is asked for its own. */
export function unignored({ repo, env }: Fixture): { seen: Set<string>; nested: string[] } {
  const nested: string[] = [];
  const lstat = lstatWithin(repo);
  const isFolder = (raw: string) => (lstat(raw) as fs.Stats | undefined)?.isDirectory();
  const list = (prefix: string): string[] => {
    // A submodule that has lost its `.git` is still listed as one.
    const args = ['--git-dir', lstat(`${prefix}.git`) ? '.git' : `${repo}/.git`, '--work-tree=.', 'ls-files', '-z'];
    const index = prefix ? { GIT_INDEX_FILE: `${repo}/.git/none` } : {};
    const options = { cwd: `${repo}/${prefix}`, env: { ...env, ...index }, encoding: 'latin1', stdio: 'pipe' } as const;
    const names = (...flags: string[]) =>
      execFileSync('git', [...args, ...flags], options)
        .split('\0')
        .slice(0, -1);
    const tracked = names('--stage').map((entry) =>
      entry.replace(/^(\d+).*?\t(.*)/s, (_, mode, name) => (mode === '160000' && isFolder(name) ? `${name}/` : name)),
    );
    const others = names('--others', '--exclude-standard');
    nested.push(...others.filter((name) => name.endsWith('/')).map((name) => prefix + name));
    return [...tracked, ...others]
      .map((name) => prefix + name)
      .flatMap((name) => (!name.endsWith('/') ? name : isUtf8(name) ? list(name) : []));
  };
  return { seen: new Set(list('').filter((name) => isFolder(name) === false)), nested };
}

/** What is in each `.git`, less the kit's own files and the objects. */
export function gitState(root: string, below = ''): object[] {
  return fs.readdirSync(diskPath(root, below), 'latin1').flatMap((name) => {
    if (!fs.lstatSync(diskPath(root, below + name)).isDirectory()) return [];
    if (name !== '.git') return gitState(root, `${below}${name}/`);
    return Object.entries(filesOf(root, `${below}.git/`)).filter(
      ([path]) => !/^\.git\/(lh|objects|refs\/lh)\//.test(path),
    );
  });
}
