import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { quote } from '../../system/shell.ts';
import { JEST_REPORTER, PRELOAD, VITEST_REPORTER } from './node.ts';
import { PYTEST_PLUGIN } from './pytest.ts';
import { REPORT } from './report.ts';
import { SHARE } from './share.ts';
import { TOOLCHAIN } from './toolchain.ts';

export const onPath = (program: string): boolean =>
  (process.env.PATH ?? '').split(delimiter).some((folder) => existsSync(join(folder, program)));

const preloadOption = (folder: string): string => `--require ${JSON.stringify(join(folder, 'preload.cjs'))}`;

/** Programs that stand first on the PATH. Only what is really there gets one, so that `command -v` tells the truth. */
function standIns(folder: string): Record<string, string> {
  if (process.platform === 'win32') return {};
  const node = quote(process.execPath);
  const preload = quote(preloadOption(folder));
  const toolchain = (tool: string) => `#!/bin/sh\nexec ${node} ${quote(join(folder, 'toolchain.cjs'))} ${tool} "$@"\n`;
  return {
    // For a script that sets NODE_OPTIONS itself, as jest with ES modules must.
    'bin/node': `#!/bin/sh
case "$NODE_OPTIONS" in *${preload}*) ;; *) export NODE_OPTIONS=${preload}" $NODE_OPTIONS" ;; esac
exec ${node} "$@"
`,
    ...Object.fromEntries(['go', 'cargo'].filter(onPath).map((tool) => [`bin/${tool}`, toolchain(tool)])),
  };
}

function filesOf(folder: string): Record<string, string> {
  return {
    'report.cjs': REPORT,
    'preload.cjs': PRELOAD,
    'jest.cjs': JEST_REPORTER,
    'vitest.cjs': VITEST_REPORTER,
    'share.cjs': SHARE,
    'toolchain.cjs': TOOLCHAIN,
    'python/lh_probe.py': PYTEST_PLUGIN,
    'python/lh_probe-1.dist-info/METADATA': 'Metadata-Version: 2.1\nName: lh-probe\nVersion: 1\n',
    'python/lh_probe-1.dist-info/entry_points.txt': '[pytest11]\nlh_probe = lh_probe\n',
    ...standIns(folder),
  };
}

/** Puts the probes in the private folder, where a command can read them and cannot change them. */
function install(privateDir: string): string {
  const version = createHash('sha256')
    .update(JSON.stringify(filesOf(privateDir)))
    .digest('hex');
  const folder = join(privateDir, `probes-${version.slice(0, 12)}`);
  if (existsSync(folder)) return folder;
  mkdirSync(privateDir, { recursive: true });
  const draft = mkdtempSync(`${folder}.`);
  try {
    for (const [name, text] of Object.entries(filesOf(folder))) {
      mkdirSync(dirname(join(draft, name)), { recursive: true });
      writeFileSync(join(draft, name), text, { mode: name.startsWith('bin/') ? 0o755 : 0o644 });
    }
    renameSync(draft, folder);
  } catch (error) {
    rmSync(draft, { recursive: true, force: true });
    // Another hook may have got there first.
    if (!existsSync(folder)) throw error;
  }
  return folder;
}

export const shareScript = (privateDir: string): string => join(install(privateDir), 'share.cjs');

const joined = (separator: string, ...parts: (string | undefined)[]) => parts.filter(Boolean).join(separator);

/** The environment that loads the probes. They stay silent until `reportingEnv` gives them a folder. */
export function probeEnv(privateDir: string, pythonPath: string[] = []): Record<string, string> {
  const folder = install(privateDir);
  const { NODE_OPTIONS, PATH, PYTHONPATH } = process.env;
  return {
    NODE_OPTIONS: joined(' ', preloadOption(folder), NODE_OPTIONS),
    PATH: joined(delimiter, join(folder, 'bin'), PATH),
    PYTHONPATH: joined(delimiter, ...pythonPath, PYTHONPATH, join(folder, 'python')),
  };
}

/** What is left of `probeEnv` for a command that runs without the probes. */
export function unprobedEnv(pythonPath: string[] = []): Record<string, string> {
  return pythonPath.length > 0 ? { PYTHONPATH: joined(delimiter, ...pythonPath, process.env.PYTHONPATH) } : {};
}

export const PYTEST_REPORT = 'pytest.xml';

export function reportingEnv(folder: string): Record<string, string> {
  // Without the first option, one file that does not import hides the results of all the others.
  // pytest splits this as a POSIX shell would, on every system.
  const word = (text: string) => JSON.stringify(text);
  const options = `--continue-on-collection-errors -o cache_dir=${word(join(folder, 'pytest'))} --junitxml=${word(join(folder, PYTEST_REPORT))}`;
  return { LH_PROBE_FOLDER: folder, PYTEST_ADDOPTS: joined(' ', process.env.PYTEST_ADDOPTS, options) };
}
