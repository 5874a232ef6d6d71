import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, delimiter, dirname, isAbsolute, join } from 'node:path';
import { ifPresent } from '../../system/files.ts';
import { exists, identify, type ProcessId } from '../../system/liveness.ts';
import { hasPosixShell } from '../../system/platform.ts';
import { programIn, usersFolders } from '../../system/search-path.ts';

/** The executable that a package manager's `codex.cmd` leads to, by way of the package's `codex.js`. */
function behindShim(dir: string, arch: string): string | undefined {
  const shim = ifPresent(() => readFileSync(join(dir, 'codex.cmd'), 'utf8')) ?? '';
  const target = /"%~?dp0%?\\([^"]*codex\.js)"/.exec(shim)?.[1];
  const script = target && ifPresent(() => realpathSync(join(dir, ...target.split('\\'))));
  if (!script) return undefined;
  const platformPackage = `@openai/codex-win32-${arch}`;
  const packages = (createRequire(script).resolve.paths(platformPackage) ?? []).map((at) => join(at, platformPackage));
  const triple = `${arch === 'arm64' ? 'aarch64' : 'x86_64'}-pc-windows-msvc`;
  return [...packages, dirname(dirname(script))]
    .map((folder) => join(folder, 'vendor', triple, 'bin', 'codex.exe'))
    .find(existsSync);
}

/** On Windows `codex` is most often a `.cmd` shim, which only a shell can start, and a shell would mangle arguments. */
export function windowsCodex(path: string[], arch: string): string | undefined {
  for (const dir of path.filter(isAbsolute)) {
    const found = existsSync(join(dir, 'codex.exe')) ? join(dir, 'codex.exe') : behindShim(dir, arch);
    if (found) return found;
  }
  return undefined;
}

/** Whether this is the folder of links to itself that a running Codex keeps in its home and puts first on its PATH. */
export const isCodexLinks = (folder: string): boolean => basename(folder).startsWith('codex-arg0');

/**
 * The program that is Codex. Inside a hook that is the very binary which runs the session: it puts a folder of links
 * to itself on the PATH, where `codex` may be another version, or missing as under an editor's extension. One that the
 * project has installed for itself comes last.
 */
export function codexProgram(platform = process.platform): string {
  const path = [...(process.env.PATH ?? '').split(delimiter), ...usersFolders()];
  if (!hasPosixShell(platform)) return windowsCodex(path, process.arch) ?? 'codex';
  const links = path.find(isCodexLinks);
  const own = links && ifPresent(() => realpathSync(join(links, 'apply_patch')));
  return own || (programIn(path, 'codex') ?? 'codex');
}

/**
 * The Codex process that started this command hook, or null where that cannot be known. Codex starts each hook's shell
 * as a process group's leader, so if we lead the group the shell has become us, and our parent is Codex.
 */
export function hostProcess(): ProcessId | null {
  return hasPosixShell(process.platform) && exists(-process.pid) ? identify(process.ppid) : null;
}
