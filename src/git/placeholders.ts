import type { Look } from './worktree.ts';

const NAMES =
  /(^|\/)\.(bashrc|bash_profile|profile|zshrc|zprofile|gitconfig|gitmodules|ripgreprc|idea|vscode|mcp\.json)$/;

/**
 * While a command runs, Claude Code's sandbox puts an empty, read-only file in the place of each start-up file that the
 * project lacks, and a kill leaves them there. One that is gone by now was listed a moment ago.
 */
export function isPlaceholder(look: Look, path: string): boolean {
  if (!NAMES.test(path)) return false;
  const stats = look(path);
  return (
    stats === undefined || (stats !== 'denied' && stats.isFile() && stats.size === 0 && (stats.mode & 0o222) === 0)
  );
}
