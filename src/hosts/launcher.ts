// How a host's hook entries start the compiled scripts.
import { USERS_PATH } from '../system/search-path.ts';
import { LAYOUT } from './layout.ts';

export const SERVER = { name: 'lh_codex_kit', tool: 'hook' } as const;

/**
 * Code for `node -e` that loads one of the compiled scripts. It names no path of this machine and means the same in
 * sh, fish, cmd and PowerShell. It looks from the top of the repository down to the session's folder, in the main
 * checkout first, because an agent can write a lookalike further down or in a linked worktree.
 *
 * It does without `require`, which gives up if the project's package.json does not parse.
 *
 * Codex's trust is a hash of each entry: any change in this file makes every user trust the hooks again.
 */
export function launcher(script: string, load = "require('module')._load"): string {
  return [
    'process.env.NoDefaultCurrentDirectoryInExePath=1;',
    "const[g,t,p]=String(require('child_process').execFileSync('git',",
    "['rev-parse','--git-common-dir','--show-toplevel','--show-prefix'])).split(String.fromCharCode(10)),",
    "s=[g+'/..',t].flatMap(d=>['',...p.split('/')].map(n=>",
    `require('path').resolve(d+='/'+n,'${LAYOUT.scripts}/${script}.bundle'))).find(require('fs').existsSync);`,
    `s?${load}(s):console.log(JSON.stringify(`,
    "{systemMessage:'[lh] The hook scripts are missing, so nothing is checked. Set lh-codex-kit up again with its init.'}))",
  ].join('');
}

/**
 * Code for `/bin/sh -c` that runs its argument with a `node` that no agent has put on the PATH: see `guarded`. It has
 * no single quote and no backslash, so that it means the same between single quotes in any login shell.
 */
export const GUARD = [
  `export ${USERS_PATH}="\${${USERS_PATH}:-$PATH}"; cd -P .; w=$PWD; cd -P "\${TMPDIR:-/tmp}" 2>&-; m=$PWD;`,
  `t=$w; until [ -e "$t/.git" -o -z "$t" ]; do t=\${t%/*}; done; a=; z=; IFS=:; set -f;`,
  'for d in $PATH; do case $d in /*) cd -P "$d" 2>&- && case $PWD/ in',
  `"\${t:-$w}"/*) ;; /tmp/*|/private/tmp/*|"$m"/*) z=$z:$PWD;; *) a=$a:$PWD;; esac; esac; done;`,
  `cd "$w"; a=$a$z; PATH=\${a#:}; [ "$a" -a "$(command -v git)" -a "$(command -v node)" ] && exec node -e "$0";`,
  `printf "{%s:%s}" "$1" "$2"`,
].join(' ');

export const NO_PROGRAMS = '[lh] The PATH has no node or no git outside the repository, so nothing is checked.';

/** Checks have time-outs of their own; the hook that runs them must not be the one to give up. */
export const RUNS_CHECKS = 86_400;

/** Seconds: enough to wait for the journal's lock, and to run the checks that follow an edit. */
export const RESIDENT_DECIDES = 45;
export const RESIDENT_CHECKS = 600;

/** The executors' tools, as both hosts name them. */
export const TOOL_NAMES = { check: `mcp__${SERVER.name}__check`, install: `mcp__${SERVER.name}__install` } as const;
