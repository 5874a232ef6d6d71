import { GitError } from '../../git/git.ts';
import type { Repository } from '../../git/repository.ts';
import { patchBetween } from '../../git/trees.ts';
import { presentTree } from '../../recovery/last-sign.ts';
import type { NewCodeFigures } from '../../report/new-code.ts';
import { describeNewCode } from '../../report/new-code.ts';
import { PRESENT, type RoundReport } from '../../report/round.ts';
import type { RunReport } from '../../report/run.ts';
import { advice } from '../../system/self.ts';
import { capitalised } from '../../system/text.ts';
import { Refusal } from './http.ts';
import {
  type ChangedFile,
  type DiffLine,
  type ListedFile,
  parseListing,
  parsePatch,
  readable,
  visible,
} from './patch.ts';

/** One stretch of a long list. */
export interface Page<T> {
  items: T[];
  total: number;
}

export interface DiffFile extends ChangedFile {
  /** How many of its lines have a gap in the tests. */
  gaps: number;
}

export interface Changes extends Page<DiffFile> {
  /** How much of them the tests hold, in words. */
  held: string | null;
  /** The tree that they lead to. */
  tree: string;
  added: number;
  deleted: number;
}

const FILES_A_PAGE = 100;
const LINES_A_PAGE = 500;
const MAX_CHANGED_LINES = 500_000;

/** Two trees, as the journal names them. */
export type Span = [from: string, to: string];

interface Wanted {
  /** Without one, the whole run's changes. */
  round?: RoundReport;
  /** Of a round `own` or `earlier`, and of the run `unverified`. Else all that lies between two checkpoints. */
  part?: string;
  /** The working tree as an earlier answer had it. */
  tree?: string;
}

function endsOf({ baseline, checkpoint }: RunReport, { round, part }: Wanted): Span {
  if (!round) return part === 'unverified' ? [checkpoint.tree, PRESENT] : [baseline.tree, checkpoint.tree];
  const { base, start, end } = round.trees;
  if (part === 'earlier') return [base, start];
  if (!end) throw new Refusal(404, 'This round saved no tree.');
  return [part === 'own' ? start : base, end];
}

/** What is known of the tests for these changes. A line's number holds only for the tree that was audited. */
export function figuresOf(run: RunReport, { round, part }: Wanted): NewCodeFigures & { held: string | null } {
  const figures = part === 'earlier' || part === 'unverified' ? {} : round ? (round.audit ?? {}) : run.newCode;
  const latest = run.rounds.findLast(({ audit }) => audit?.tree === run.checkpoint.tree)?.audit;
  const { coverage, mutants }: NewCodeFigures = figures;
  return {
    coverage,
    mutants: figures === run.newCode ? latest?.mutants : mutants,
    held: describeNewCode(figures) ?? null,
  };
}

type Figures = ReturnType<typeof figuresOf>;

function gapsIn(path: string, { coverage, mutants }: Figures): Map<number | undefined, string> {
  return new Map([
    ...(mutants?.missed ?? []).flatMap(({ file, line, change }) =>
      file === path ? [[line, `No test notices ${change}`] as const] : [],
    ),
    ...(coverage?.missed ?? []).flatMap(({ file, line }) =>
      file === path ? [[line, 'No test runs this'] as const] : [],
    ),
  ]);
}

/** Keeps the latest answer, since the pages of one diff are asked for one after another. */
class Latest<T> {
  private held: { key: string; value: T } | undefined;

  async get(key: string, make: () => Promise<T>): Promise<T> {
    if (this.held?.key === key) return this.held.value;
    const value = await make();
    this.held = { key, value };
    return value;
  }
}

/** Diffs, a page at a time. A file is asked for by its place in the list, so no request's text reaches git. */
export class Diffs {
  private readonly listing = new Latest<ListedFile[]>();
  private readonly patch = new Latest<DiffLine[]>();
  private readonly handedOut = new Set<string>();

  constructor(private readonly repo: Repository) {}

  /** A request can name only a tree that this has handed out. */
  async span(run: RunReport, wanted: Wanted): Promise<Span> {
    const [from, to] = endsOf(run, wanted);
    if (to !== PRESENT) return [from, to];
    const tree = wanted.tree ?? (await presentTree(this.repo, run, wanted.round));
    if (wanted.tree && !this.handedOut.has(tree)) throw new Refusal(410, 'This list is out of date. Reload the page.');
    this.handedOut.add(tree);
    return [from, tree];
  }

  async files(span: Span, offset: number, figures: Figures): Promise<Changes> {
    const files = await this.list(span);
    const total = (side: 'added' | 'deleted') => files.reduce((sum, { lines }) => sum + (lines?.[side] ?? 0), 0);
    const items = files.slice(offset, offset + FILES_A_PAGE).map(({ blobs: _, ...file }) => ({
      ...file,
      path: visible(file.path),
      from: file.from && visible(file.from),
      gaps: gapsIn(file.path, figures).size,
    }));
    return {
      items,
      held: figures.held && capitalised(figures.held),
      tree: span[1],
      total: files.length,
      added: total('added'),
      deleted: total('deleted'),
    };
  }

  async lines(span: Span, index: number, offset: number, figures: Figures): Promise<Page<DiffLine>> {
    const file = (await this.list(span))[index];
    if (!file) throw new Refusal(404, 'This diff has no such file.');
    if (file.lines && file.lines.added + file.lines.deleted > MAX_CHANGED_LINES) {
      throw new Refusal(413, `Over ${MAX_CHANGED_LINES} lines changed here. Read them with ${advice('diff')}.`);
    }
    const paths = file.from === null ? [file.path] : [file.from, file.path];
    const lines = await this.patch.get(`${span}:${index}`, async () =>
      parsePatch(await this.git(span, ['-p', '--full-index'], paths), file.blobs),
    );
    const gaps = gapsIn(file.path, figures);
    const withGap = (line: DiffLine) => (gaps.has(line.after) ? { ...line, gap: gaps.get(line.after) } : line);
    return { items: readable(lines.slice(offset, offset + LINES_A_PAGE)).map(withGap), total: lines.length };
  }

  private list(span: Span): Promise<ListedFile[]> {
    return this.listing.get(`${span}`, async () => parseListing(await this.git(span, ['--raw', '--numstat', '-z'])));
  }

  private async git([from, to]: Span, flags: string[], paths?: string[]): Promise<string> {
    try {
      return await patchBetween(this.repo, from, to, flags, paths);
    } catch (error) {
      if (!(error instanceof GitError)) throw error;
      const cause = `These changes cannot be read. \`prune\` removes the snapshots of old runs. (${error.message})`;
      throw new Refusal(410, cause);
    }
  }
}
