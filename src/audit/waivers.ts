import type { Repository } from '../git/repository.ts';
import type { Excuse } from '../run/contract.ts';
import type { Failure } from '../run/results.ts';
import { clip, listSome } from '../system/text.ts';
import { pathMatcher } from './paths.ts';
import type { ChangedFile } from './test-files.ts';
import { type TestCase, titleOf } from './test-list.ts';

/** The waiver that covers a path, if one does. `dir` is the folder that the contract was written in. */
export function waiverForPath(repo: Repository, dir: string, waivers: Excuse[], path: string): Excuse | undefined {
  return waivers.find(({ subject }) => pathMatcher(repo, dir, [subject])(path));
}

const partsOf = (text: string) => text.split(/ > | › |::/).map((part) => part.trim());

/** Whether `subject` names the test or a group that holds it, with or without its parameters. `*` is any text. */
function namesTest(subject: string, { file, name }: TestCase): boolean {
  const path = (parts: string[]) => `\0${parts.join('\0')}\0`;
  return [name, name.replace(/[[/].*/, '')].filter(Boolean).some((title) => {
    const parts = partsOf(title);
    const spellings = [title, parts.join(' '), ...parts];
    return (
      path([file, ...parts]).includes(path(partsOf(subject))) ||
      spellings.some((text) => text === subject || fitsWildcard(subject, text))
    );
  });
}

function fitsWildcard(pattern: string, text: string): boolean {
  const [first = '', ...pieces] = pattern.split('*');
  const last = pieces.pop();
  if (last === undefined || !text.startsWith(first)) return false;
  let at = first.length;
  for (const piece of pieces) {
    at = text.indexOf(piece, at);
    if (at < 0) return false;
    at += piece.length;
  }
  return text.slice(at).endsWith(last);
}

/** The changed files that held a test. Go and cargo name no file, so there the test's function is looked for. */
export function homesOf({ file, name }: TestCase, files: ChangedFile[]): string[] {
  if (files.some(({ path, isTest }) => path === file && isTest)) return [file];
  const leaf = /(\w+)(?:[[/].*)?$/.exec(name)?.[1];
  const declared = new RegExp(`\\b(func|fn|def) ${leaf}\\(`);
  const homes = files.filter(({ path, before }) => (leaf && declared.test(before?.text ?? '')) || path === file);
  return homes.map(({ path }) => path);
}

/** Looks a round's waivers up, and remembers which were of use. */
export class Waivers {
  private readonly entries: { waiver: Excuse; covers: (path: string) => boolean; used: Set<string> }[];
  private readonly files: ChangedFile[];

  constructor(repo: Repository, dir: string, waivers: Excuse[], files: ChangedFile[]) {
    this.entries = waivers.map((waiver) => ({
      waiver,
      covers: pathMatcher(repo, dir, [waiver.subject]),
      used: new Set(),
    }));
    this.files = files;
  }

  coversPath(path: string): boolean {
    return this.entries.some(({ covers }) => covers(path));
  }

  excusesPath(path: string): boolean {
    return Boolean(this.entries.find(({ covers }) => covers(path))?.used.add(path));
  }

  excusesTest(test: TestCase): boolean {
    if (this.entries.length === 0) return false;
    if ([...homesOf(test, this.files), test.file].some((path) => path && this.excusesPath(path))) return true;
    return Boolean(this.entries.find(({ waiver }) => namesTest(waiver.subject, test))?.used.add(titleOf(test)));
  }

  flags(): string[] {
    return this.entries
      .filter(({ used }) => used.size > 0)
      .map(({ waiver: { subject, reason }, used }) => {
        const covered = used.size === 1 && used.has(subject) ? '' : ` (${clip(listSome([...used], 3), 300)})`;
        return `tests changed under the waiver for ${subject}${covered}: ${reason}`;
      });
  }
}

const MAX_WAIVABLE = 12;

/** One failure for each subject that a waiver would have to name. */
export function bySubject(
  tests: TestCase[],
  subjectsOf: (test: TestCase) => string[],
  failure: (tests: TestCase[], subject: string) => Failure,
): Failure[] {
  const groups = new Map<string, TestCase[]>();
  for (const test of tests) {
    for (const subject of subjectsOf(test)) {
      if (!groups.has(subject)) groups.set(subject, []);
      groups.get(subject)?.push(test);
    }
  }
  return [...groups].slice(0, MAX_WAIVABLE).map(([waiver, group]) => ({ ...failure(group, waiver), waiver }));
}
