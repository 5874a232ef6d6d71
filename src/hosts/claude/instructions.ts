// Which of a project's instructions Claude Code shows to the model.
import { existsSync, realpathSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import picomatch from 'picomatch';
import { attempt } from '../../system/errors.ts';
import { readText } from '../../system/files.ts';
import { LAYOUT } from '../layout.ts';
import { claudeHome, listed, readLayers } from './settings.ts';

const RIVALS = ['CLAUDE.md', '.claude/CLAUDE.md', 'CLAUDE.local.md'];

const foldersUp = (dir: string): string[] => [dir, ...(dirname(dir) === dir ? [] : foldersUp(dirname(dir)))];

/** Why the model would not see the AGENTS.md in `root`. The user's own CLAUDE.md in their home hides nothing. */
export function whyHidden(root: string): string | undefined {
  const ours = join(root, LAYOUT.instructions);
  if (process.env.CLAUDE_CODE_DISABLE_CLAUDE_MDS) return `CLAUDE_CODE_DISABLE_CLAUDE_MDS hides ${LAYOUT.instructions}`;
  const excludes = listed(attempt(() => readLayers(root)) ?? [], 'claudeMdExcludes');
  if (excludes.some(({ item }) => attempt(() => picomatch.isMatch(ours, String(item), { dot: true })))) {
    return `claudeMdExcludes hides ${LAYOUT.instructions}`;
  }
  const rivals = foldersUp(root)
    .flatMap((folder) => RIVALS.map((name) => join(folder, name)))
    .filter((file) => file !== join(claudeHome(), 'CLAUDE.md') && existsSync(file));
  const bringsIt = (file: string) =>
    realpathSync.native(file) === realpathSync.native(ours) ||
    (readText(file, 4 * 1024 * 1024) ?? '')
      .replace(/```.*?```|<!--.*?-->/gs, '')
      .split('\n')
      .some((line) => line.startsWith('@') && join(dirname(file), line.slice(1).trim()) === ours);
  const [first] = rivals;
  if (first === undefined || rivals.some((file) => attempt(() => bringsIt(file)))) return undefined;
  return `${relative(root, first)} hides ${LAYOUT.instructions}`;
}
