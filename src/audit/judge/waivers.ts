import type { Excuse } from '../../config/contract.ts';
import type { Repository } from '../../git/repository.ts';
import type { TestCase } from '../../toolchains/formats/report.ts';
import { titleOf } from '../../workspace/results/tests.ts';
import type { Finding } from '../findings/findings.ts';
import type { Waivable } from '../findings/tests.ts';
import { type Moves, movesIn } from './follow.ts';
import { pathMatcher } from './paths.ts';
import { type ChangedFile, isTestFile } from './test-files.ts';

/** The waiver that covers a path, if one does. `dir` is the folder that the contract was written in. */
export function waiverForPath(repo: Repository, dir: string, waivers: Excuse[], path: string): Excuse | undefined {
  return waivers.find(({ subject }) => pathMatcher(repo, dir, [subject])(path));
}

/** A manager may copy a name from a message in which lookalikes stand for the signs of XML. */
const partsOf = (text: string) =>
  text
    .replace(/[‹›＆]/g, (sign) => '<>&'.charAt('‹›＆'.indexOf(sign)))
    .split(/ > |::/)
    .map((part) => part.trim());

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

/** The changed files that held a test. Where a result names no file, the test's function is looked for. */
export function homesOf({ file, name }: TestCase, files: ChangedFile[]): string[] {
  if (files.some(({ path, isTest }) => path === file && isTest)) return [file];
  // Java and .NET name a class, and its file is called after it.
  const className = /(\w+)(?:[$+][^.]*)?$/.exec(file)?.[1];
  const named = files.filter(
    ({ path, isTest }) => isTest && /(\w+)\.(java|kt|scala|groovy|cs|fs|vb)$/.exec(path)?.[1] === className,
  );
  if (className && named.length > 0) return named.map(({ path }) => path);
  const leaf = /(\w+)(?:[[/].*)?$/.exec(name)?.[1];
  const declared = new RegExp(`\\b(func|fn|def) ${leaf}\\(`);
  const homes = files.filter(({ path, before }) => (leaf && declared.test(before?.text ?? '')) || path === file);
  return homes.map(({ path }) => path);
}

interface WaiverInUse {
  waiver: Excuse;
  covers: (path: string) => boolean;
  used: Set<string>;
  /** Its use has been flagged before. */
  flagged: boolean;
  /** How the tests that it named failed. */
  complaints: Set<string>;
}

/** What a test said, without where or under which name. */
const complaintOf = ({ name, message = '' }: TestCase) =>
  message
    .replace(/^\s*at .*|\S+:\d+\S*|thread '.*/gm, '')
    .replaceAll(name, '')
    .replace(/\s+/g, ' ')
    .trim();

/** Looks waivers up, and remembers which were of use. */
export class Waivers {
  private readonly waivers: WaiverInUse[] = [];
  private readonly usersEdits = new Set<string>();
  private files: ChangedFile[] = [];
  private moves: Moves = new Map();

  constructor(private readonly repo: Repository) {}

  /** `dir` is the folder that they were written in, and `flagged` the subjects of those whose use is on record. */
  add(dir: string, waivers: Excuse[], flagged: string[] = []): this {
    for (const waiver of waivers) {
      const covers = pathMatcher(this.repo, dir, [waiver.subject]);
      this.waivers.push({
        waiver,
        covers,
        used: new Set(),
        complaints: new Set(),
        flagged: flagged.includes(waiver.subject),
      });
    }
    return this;
  }

  /** What the user has made of a test file takes the place of its earlier versions. */
  addUsersEdits(paths: string[]): void {
    for (const path of paths) this.usersEdits.add(path);
  }

  /** The changes among which tests and moved files are looked for. */
  lookAt(files: ChangedFile[]): this {
    this.files = files;
    this.moves = movesIn(files);
    return this;
  }

  get any(): boolean {
    return this.waivers.length + this.usersEdits.size > 0;
  }

  private namesOf(path: string): string[] {
    return [path, this.moves.get(path) ?? path];
  }

  private waiverFor(path: string): WaiverInUse | undefined {
    return this.waivers.find(({ covers }) => this.namesOf(path).some(covers));
  }

  coversPath(path: string): boolean {
    return this.namesOf(path).some((name) => this.usersEdits.has(name)) || this.waiverFor(path) !== undefined;
  }

  excusesPath(path: string): boolean {
    this.waiverFor(path)?.used.add(path);
    return this.coversPath(path);
  }

  excusesTest(test: TestCase): boolean {
    if (!this.any) return false;
    if ([...homesOf(test, this.files), test.file].some((path) => path && this.excusesPath(path))) return true;
    const isNamed = ({ waiver }: WaiverInUse) =>
      this.namesOf(test.file).some((file) => namesTest(waiver.subject, { ...test, file }));
    const found = this.waivers.find(isNamed);
    found?.used.add(titleOf(test));
    found?.complaints.add(complaintOf(test));
    return found !== undefined;
  }

  /** A test that was renamed before it was waived is known by failing in just the same words. */
  excusesUnderOldName(test: TestCase): boolean {
    const complaint = complaintOf(test);
    const found = complaint ? this.waivers.find(({ complaints }) => complaints.has(complaint)) : undefined;
    found?.used.add(titleOf(test));
    return found !== undefined;
  }

  used(): string[] {
    return this.waivers.flatMap(({ waiver, used }) => (used.size > 0 ? waiver.subject : []));
  }

  /** Their uses that are not on record yet. */
  newUses(): Finding[] {
    return this.waivers
      .filter(({ used, flagged }) => used.size > 0 && !flagged)
      .map(({ waiver, used }) => ({ kind: 'tests-waived', waiver, covered: [...used] }));
  }
}

export const MAX_WAIVABLE = 12;
const MAX_NAMES = 6;

/** The subjects that waive just these tests, if each has a name of its own and they are few. */
function namesFor(tests: TestCase[]): string[] | undefined {
  const subjectOf = ({ file, name }: TestCase) => {
    const bare = /^[\w:]+(?=[[/])/.exec(name)?.[0] ?? name;
    return isTestFile(file) ? `${file} > ${bare}` : bare;
  };
  const names = [...new Set(tests.map(subjectOf))];
  const areNamed = tests.every((test) => test.status !== 'broken' && test.name && namesTest(subjectOf(test), test));
  return areNamed && names.length <= MAX_NAMES && names.every((name) => name.length <= 200) ? names : undefined;
}

/** The tests, by the subject that a waiver would have to name. */
export function bySubject(tests: TestCase[], subjectsOf: (test: TestCase) => string[]): Waivable[] {
  const groups = new Map<string, TestCase[]>();
  for (const test of tests) {
    for (const subject of subjectsOf(test)) {
      if (!groups.has(subject)) groups.set(subject, []);
      groups.get(subject)?.push(test);
    }
  }
  return [...groups]
    .slice(0, MAX_WAIVABLE)
    .map(([subject, group]) => ({ subject, tests: group, names: namesFor(group) }));
}
