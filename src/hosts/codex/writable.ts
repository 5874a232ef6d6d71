import { relative, sep } from 'node:path';
import { isWithin } from '../../system/paths.ts';
import { ruleGlobs } from './read-access.ts';
import { latestTurn } from './transcript.ts';

interface Rule {
  path: { path?: string; pattern?: string };
  access: string;
}

/** Codex keeps an agent out of these, since what they hold decides what runs outside the sandbox. */
const GUARDED = /^\.(git|codex|agents|aws)$/i;

/**
 * Tells, for an absolute path, whether the session's agent could write it. It errs toward no: nothing above `cwd`
 * counts, whatever the session's permissions, and a guarded folder does not at any depth.
 */
export function sessionMayWrite(transcript: string | null, cwd: string): (path: string) => boolean {
  const isPlain = (path: string) =>
    isWithin(cwd, path) &&
    !relative(cwd, path)
      .split(sep)
      .some((name) => GUARDED.test(name));
  if (transcript === null) return isPlain;
  const permissions = latestTurn(transcript)?.permissions;
  if (!permissions) return () => false;
  const rules = (permissions.file_system as { entries?: Rule[] } | undefined)?.entries;
  if (!rules) return isPlain;

  const barred = ruleGlobs(
    rules.flatMap(({ path: { pattern }, access }) => (pattern && access !== 'write' ? pattern : [])),
  );
  const nearestFirst = rules
    .flatMap(({ path: { path }, access }) => (path ? [{ folder: path, access }] : []))
    .sort((first, second) => second.folder.length - first.folder.length);
  return (path) =>
    isPlain(path) && !barred(path) && nearestFirst.find(({ folder }) => isWithin(folder, path))?.access === 'write';
}
