// As `share.cjs FOLDER CARGO_HOME`, prints the line that moves Cargo's downloads into FOLDER, where that home leads.
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { attempt } from '../../../system/errors.ts';
import { copyNewer, link, mirror, printExport } from '../../probes/mirror.ts';
import { usersCargoHome } from '../downloads.ts';

const [folder = '', home = ''] = process.argv.slice(2);
const theirs = (name: string) => join(usersCargoHome(), name);
const ours = (name: string) => join(folder, 'cargo', name);

/** Cargo rewrites an index and a repository's refs, but never one of git's objects. */
const linkOrCopy = (from: string, to: string) => (from.includes('/objects/') ? link : copyNewer)(from, to);

attempt(() => {
  for (const name of ['registry', 'git']) mkdirSync(ours(name), { recursive: true });
  if (usersCargoHome() === home) return;
  for (const name of ['registry/cache', 'registry/src', 'git/checkouts']) mirror(theirs(name), ours(name), link, 2);
  for (const name of ['registry/index', 'git/db']) mirror(theirs(name), ours(name), linkOrCopy);
  printExport('CARGO_HOME', home);
});
