// What the user's profile adds to a login shell. A host gives that to its agents' commands, and not to its hooks.
import { basename, delimiter } from 'node:path';

const KEPT = ['HOME', 'USER', 'LOGNAME', 'SHELL', 'LANG', 'TMPDIR', 'ZDOTDIR', 'XDG_CONFIG_HOME', 'XDG_DATA_HOME'];

/** A login shell that is not interactive would leave these out. The hosts read them all the same. */
const RC_FILES: Record<string, string> = { bash: '"$HOME/.bashrc"', zsh: `"\${ZDOTDIR:-$HOME}/.zshrc"` };

/** A profile may print what it likes before this. */
const START = 'lh-login-environment';

/** The shell's own, and those that would lead a check to a proxy which it cannot reach. */
const LEFT_OUT = /^(_|PWD|OLDPWD|SHLVL|\w+_proxy)$|\W/i;

/** Starts a login shell afresh, so that what it prints does not depend on what the caller has activated. */
export function loginArgv(shell: string, env: NodeJS.ProcessEnv): string[] {
  const kept = KEPT.flatMap((name) => (env[name] === undefined ? [] : `${name}=${env[name]}`));
  const rc = RC_FILES[basename(shell)];
  const script = `${rc ? `[ -r ${rc} ] && . ${rc}; ` : ''}printf ${START}; exec /usr/bin/env -0`;
  return ['/usr/bin/env', '-i', ...kept, 'PATH=/usr/bin:/bin', shell, '-l', '-c', script];
}

export function loginVariables(output: string): Record<string, string> {
  const entries = (output.split(START)[1] ?? '').split('\0').flatMap((entry): [string, string][] => {
    const [, name, value = ''] = /^([^=]+)=(.*)/s.exec(entry) ?? [];
    return name && !LEFT_OUT.test(name) ? [[name, value]] : [];
  });
  return Object.fromEntries(entries);
}

/**
 * `folders`, with each that only the login shell has put before those that it precedes there. So nvm's Node wins over the
 * system's, and what the user activated before starting the host wins over both.
 */
export function withLoginFolders(folders: string[], loginPath = ''): string[] {
  const merged = [...folders];
  let next = merged.length;
  for (const folder of [...new Set(loginPath.split(delimiter))].filter(Boolean).reverse()) {
    if (!merged.includes(folder)) merged.splice(next, 0, folder);
    next = Math.min(next, merged.indexOf(folder));
  }
  return merged;
}
