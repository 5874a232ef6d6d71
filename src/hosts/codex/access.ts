// What a session's permission profile lets its agents read and write.
import { relative, sep } from 'node:path';
import picomatch from 'picomatch';
import { isWithin, realPart } from '../../system/paths.ts';
import { slashed } from '../../system/platform.ts';
import { latestTurn } from './transcript.ts';

/** What a thread's own commands may read. Hooks run outside the sandbox and must not see further on its behalf. */
export interface ReadAccess {
  /** Takes a real path. */
  allows(path: string): boolean;
}

interface Rule {
  access?: string;
  path?: { type?: string; path?: string; pattern?: string; value?: { kind?: string } };
}

interface Profile {
  type?: string;
  file_system?: { type?: string; entries?: Rule[] };
}

/** Matches what a profile's globs cover, and all below that. */
export function ruleGlobs(patterns: string[], platform = process.platform): (path: string) => boolean {
  const globs = patterns.map((pattern) => slashed(platform, pattern)).flatMap((glob) => [glob, `${glob}/**`]);
  const matches = picomatch(globs, { dot: true, nocase: true });
  return (path) => matches(slashed(platform, path));
}

function matcherOf({ path: target }: Rule, real: (path: string) => string): ((path: string) => boolean) | undefined {
  if (target?.type === 'special' && target.value?.kind === 'root') return () => true;
  if (target?.type === 'glob_pattern' && target.pattern) return ruleGlobs([target.pattern]);
  if (target?.type !== 'path' || !target.path) return undefined;
  const folder = real(target.path);
  return (path) => isWithin(folder, path);
}

/**
 * Reads a turn's `permission_profile`. It errs towards "no": a denial wins over any grant, and a denial that it cannot
 * place covers everything. `real` resolves the links in a denied path.
 */
export function readAccessOf(permissions: unknown, real: (path: string) => string): ReadAccess | undefined {
  const { type, file_system: files } = (permissions ?? {}) as Profile;
  if (type === 'disabled' || type === 'external' || files?.type === 'unrestricted') return { allows: () => true };
  if (!Array.isArray(files?.entries)) return undefined;
  const grants = (rule: Rule) => rule.access === 'read' || rule.access === 'write';
  const granted = files.entries.filter(grants).flatMap((rule) => matcherOf(rule, (path) => path) ?? []);
  const denied = files.entries.filter((rule) => !grants(rule)).map((rule) => matcherOf(rule, real) ?? (() => true));
  return { allows: (path) => granted.some((covers) => covers(path)) && !denied.some((covers) => covers(path)) };
}

/** Takes a real path. A session that keeps no transcript does not show its permissions, so it has the usual ones. */
export function sessionMayRead(transcript: string | null, path: string): boolean {
  return transcript === null || (readAccessOf(latestTurn(transcript)?.permissions, realPart)?.allows(path) ?? false);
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
  const rules = (permissions as Profile).file_system?.entries;
  if (!rules) return isPlain;

  const barred = ruleGlobs(
    rules.flatMap(({ path, access }) => (path?.pattern && access !== 'write' ? path.pattern : [])),
  );
  const nearestFirst = rules
    .flatMap(({ path, access }) => (path?.path ? [{ folder: path.path, access }] : []))
    .sort((first, second) => second.folder.length - first.folder.length);
  return (path) =>
    isPlain(path) && !barred(path) && nearestFirst.find(({ folder }) => isWithin(folder, path))?.access === 'write';
}
