/**
 * Runs in the sandbox as `share.cjs FOLDER CARGO_HOME TOOL...`, and prints the `export` lines that move those tools'
 * downloads into FOLDER. Go and Cargo read one cache only, so what the user's own holds is linked in. No hook may do
 * that, since an agent can write in FOLDER.
 */
export const SHARE = String.raw`
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const { delimiter, dirname, join } = require('node:path');

const [folder, cargoHome, ...tools] = process.argv.slice(2);
const set = (name, value) => fs.writeSync(1, 'export ' + name + "='" + value.replaceAll("'", "'\\''") + "'\n");
// What cannot be shared is downloaded again.
const attempt = (work) => { try { return work(); } catch {} };
const entries = (dir) => attempt(() => fs.readdirSync(dir, { withFileTypes: true })) ?? [];

function link(from, to) {
  if (fs.existsSync(to)) return;
  // A link is left dangling when the user clears their cache.
  attempt(() => fs.unlinkSync(to));
  attempt(() => { fs.mkdirSync(dirname(to), { recursive: true }); fs.symlinkSync(from, to); });
}

function copyNewer(from, to) {
  if (fs.statSync(from).mtimeMs <= (fs.statSync(to, { throwIfNoEntry: false })?.mtimeMs ?? 0)) return;
  fs.mkdirSync(dirname(to), { recursive: true });
  fs.copyFileSync(from, to);
  fs.chmodSync(to, 0o644);
}

function mirror(from, to, share, depth = Infinity) {
  for (const entry of entries(from)) {
    const paths = [join(from, entry.name), join(to, entry.name)];
    if (entry.isDirectory() && depth > 1) mirror(...paths, share, depth - 1);
    else attempt(() => share(...paths));
  }
}

// Through a file, since a sandbox with no network refuses Node a pipe.
function goEnv(name) {
  const path = join(folder, require('node:crypto').randomUUID());
  const fd = fs.openSync(path, 'wx+');
  fs.unlinkSync(path);
  execFileSync('go', ['env', name], { cwd: '/', stdio: ['ignore', fd, 'ignore'] });
  const answer = Buffer.alloc(fs.fstatSync(fd).size);
  fs.readSync(fd, answer, 0, answer.length, 0);
  return answer.toString().trim();
}

function go() {
  const [theirs, ours] = [goEnv('GOMODCACHE'), join(folder, 'go/pkg/mod')];
  if (theirs === ours) return;
  const downloads = (from, to) => /\.(zip|ziphash|mod|info)$/.test(from) && link(from, to);
  mirror(join(theirs, 'cache/download'), join(ours, 'cache/download'), downloads);
  set('GOMODCACHE', ours);
  // Otherwise the user could not delete the folder.
  set('GOFLAGS', (goEnv('GOFLAGS') + ' -modcacherw').trim());
}

// The checksum database keeps its state under GOPATH. Checks keep the user's, since they may run programs from it.
function goGet() {
  go();
  link(join(goEnv('GOPATH').split(delimiter)[0], 'bin'), join(folder, 'go/bin'));
  set('GOPATH', join(folder, 'go'));
}

function cargo() {
  const theirs = process.env.CARGO_HOME || join(require('node:os').homedir(), '.cargo');
  const part = (name) => [join(theirs, name), join(folder, 'cargo', name)];
  for (const name of ['registry', 'git']) fs.mkdirSync(part(name)[1], { recursive: true });
  if (theirs === cargoHome) return;
  for (const name of ['registry/cache', 'registry/src', 'git/checkouts']) mirror(...part(name), link, 2);
  // Cargo rewrites an index and a repository's refs, but never one of git's objects.
  const sharedOrCopied = (from, to) => (/\/objects\//.test(from) ? link : copyNewer)(from, to);
  for (const name of ['registry/index', 'git/db']) mirror(...part(name), sharedOrCopied);
  set('CARGO_HOME', cargoHome);
}

for (const tool of tools) attempt({ go, goGet, cargo }[tool]);
`;
