// As `share.cjs FOLDER [--gopath]`, prints the lines that move Go's downloads into FOLDER.
import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { fstatSync, openSync, readSync, unlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { attempt } from '../../../system/errors.ts';
import { link, mirror, printExport } from '../../probes/mirror.ts';

const [folder = '', option] = process.argv.slice(2);

/** Through a file, since a sandbox with no network refuses Node a pipe. */
function goEnv(name: string): string {
  const path = join(folder, randomUUID());
  const fd = openSync(path, 'wx+');
  unlinkSync(path);
  execFileSync('go', ['env', name], { cwd: '/', stdio: ['ignore', fd, 'ignore'] });
  const answer = Buffer.alloc(fstatSync(fd).size);
  readSync(fd, answer, 0, answer.length, 0);
  return answer.toString().trim();
}

function moveModules(): void {
  const [theirs, ours] = [goEnv('GOMODCACHE'), join(folder, 'go/pkg/mod')];
  if (theirs === ours) return;
  mirror(join(theirs, 'cache/download'), join(ours, 'cache/download'), (from, to) => {
    if (/\.(zip|ziphash|mod|info)$/.test(from)) link(from, to);
  });
  printExport('GOMODCACHE', ours);
  // Otherwise the user could not delete the folder.
  printExport('GOFLAGS', `${goEnv('GOFLAGS')} -modcacherw`.trim());
}

function moveGopath(): void {
  const [theirs = ''] = goEnv('GOPATH').split(delimiter);
  link(join(theirs, 'bin'), join(folder, 'go/bin'));
  printExport('GOPATH', join(folder, 'go'));
}

// Go may not be installed at all.
attempt(() => {
  moveModules();
  if (option === '--gopath') moveGopath();
});
