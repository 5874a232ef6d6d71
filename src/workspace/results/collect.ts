import { isAbsolute, join, relative, resolve, sep } from 'node:path';
import type { Command, CommandResult } from '../../journal/results.ts';
import { clip, oneLine, plain } from '../../system/text.ts';
import type { Report, TestCase } from '../../toolchains/formats/report.ts';
import { TOOLCHAINS } from '../../toolchains/list.ts';
import { wordingOf } from '../../toolchains/lookup.ts';
import { messageLines } from './excerpts.ts';
import { type Files, readFolder } from './report-files.ts';
import { hasRun, isFailing } from './tests.ts';

/** What $LH_REPORT names: a file, or a folder of them. */
export const OWN_REPORT = 'report';
/** Made by the command's shell, if the sandbox lets it write in the folder at all. */
export const WRITABLE = 'writable';

const END = '{"end":true}\n';
const MAX_MESSAGES = 500;
const STATUSES = ['passed', 'failed', 'skipped', 'broken'];

function parseLines(text: string | null): Report {
  const tests: TestCase[] = [];
  try {
    for (const line of (text ?? '').split('\n').filter(Boolean)) {
      const { file, name, status, message } = JSON.parse(line);
      if (!STATUSES.includes(status)) continue;
      tests.push({ file: String(file), name: String(name), status, message: message ? String(message) : undefined });
    }
  } catch {
    return { tests, whole: false };
  }
  return { tests, whole: text?.endsWith(END) ?? false };
}

type Format = 'junit' | 'tap';

async function parse(format: Format, text: string | null): Promise<Report> {
  try {
    if (text === null) return { tests: [], whole: false };
    return format === 'junit'
      ? (await import('../../toolchains/formats/xml.ts')).parseXmlReport(text)
      : (await import('../../toolchains/formats/tap.ts')).parseTap(text);
  } catch {
    // The XML parser refuses some input by throwing, such as nesting without end.
    return { tests: [], whole: false };
  }
}

export const COVERAGE_FILE = /\.(xml|info|lcov)$/;

/** lcov or Cobertura, which may lie in $LH_REPORT beside the tests' results or in their place. */
export const isCoverage = (text: string | null | undefined): boolean =>
  /^\s*(TN|SF):|^\s*(<[?!][^>]*>\s*)*<coverage[\s>]/.test(text?.slice(0, 2000) ?? '');

const WRITTEN = /\.(xml|trx|tap)$/;

/** The reports that runners wrote themselves. One that a probe's note says is due, and is not there, was cut off. */
function writtenIn(files: Files): Promise<Report[]> {
  const names = new Set([...files.keys()].map((name) => name.replace(/\.due$/, '')));
  const read = async (name: string): Promise<Report> => {
    const { tests, whole } = await parse(name.endsWith('.tap') ? 'tap' : 'junit', files.get(name) ?? null);
    const cwd = files.get(`${name}.due`);
    return {
      tests: tests.map((test) => (cwd && test.file ? { ...test, file: resolve(cwd, test.file) } : test)),
      whole,
    };
  };
  return Promise.all([...names].filter((name) => WRITTEN.test(name)).map(read));
}

/** What the command wrote to $LH_REPORT, or else what stands in for that under `report:`. */
async function ownReports(
  { folder, output }: CommandOutput,
  files: Files,
  format?: Format,
): Promise<Report[] | undefined> {
  const own = files.get(OWN_REPORT);
  const several =
    own === null && readFolder(join(folder, OWN_REPORT), (name) => WRITTEN.test(name) || COVERAGE_FILE.test(name), 4);
  const ofTests = several && new Map([...several].filter(([, text]) => !isCoverage(text)));
  if (ofTests && (ofTests.size > 0 || several.size === 0)) return writtenIn(ofTests);
  if (own !== undefined && !several && !isCoverage(own))
    return [await parse(format ?? (own?.trimStart().startsWith('<') ? 'junit' : 'tap'), own)];
  if (format) return format === 'tap' && /^(1\.\.\d|(not )?ok\b)/m.test(output) ? [await parse('tap', output)] : [];
  return undefined;
}

async function probedReports({ inTree, output, failed }: CommandOutput, files: Files): Promise<Report[]> {
  const lines = [...files].filter(([name]) => name.endsWith('.jsonl')).map(([, text]) => parseLines(text));
  const reports = [...lines, ...(await writtenIn(new Map([...files, ...inTree])))];
  // With no report at all, the output is left to be read as a compiler's.
  const unreported =
    failed && reports.length > 0 ? TOOLCHAINS.map(({ probe }) => probe?.unreported?.(plain(output))) : [];
  return [...reports, ...unreported.flatMap((report) => report ?? [])];
}

/** How far a probe got. `waiting`: the runner never loaded it. */
export interface ProbeState {
  state: 'waiting' | 'cut-off' | 'crashed' | 'done';
  error?: string;
}

function stateOf(text: string | null): ProbeState {
  if (text === '') return { state: 'waiting' };
  const error = /^\{"crashed":"(.*)"\}$/m.exec(text ?? '')?.[1];
  if (error !== undefined) return { state: 'crashed', error };
  return { state: text?.endsWith(END) ? 'done' : 'cut-off' };
}

export interface Collected {
  /** One for each runner that a probe found. */
  probes?: ProbeState[];
  tests?: TestCase[];
  gap?: CommandResult['gap'];
}

/** What a command has left behind. */
export interface CommandOutput {
  /** The folder that it was given for reports. */
  folder: string;
  /** The reports that it wrote in the project. */
  inTree: Files;
  output: string;
  failed: boolean;
}

const isWanted = (name: string) =>
  WRITTEN.test(name) || /\.(jsonl|due)$/.test(name) || [OWN_REPORT, WRITABLE].includes(name);

/** The results of a command that ran under `root`. */
export async function collect(left: CommandOutput, command: Command, root: string): Promise<Collected> {
  // The command may have removed the folder, swapped it for a link or locked it.
  const files: Files = readFolder(left.folder, isWanted) ?? new Map([['lost.jsonl', null]]);
  const reports = (await ownReports(left, files, command.report)) ?? (await probedReports(left, files));
  if (reports.length === 0) {
    const isDue = TOOLCHAINS.some(({ probe }) => probe?.alwaysReports?.test(command.run));
    return command.report || (files.has(WRITABLE) && isDue) ? { gap: 'no-report' } : {};
  }
  let messages = 0;
  const tests = reports
    .flatMap((report) => report.tests)
    .map((test) => ({
      file: oneLine(isAbsolute(test.file) ? relative(root, test.file).split(sep).join('/') : test.file),
      name: clip(oneLine(test.name), 1000),
      status: test.status,
      message: isFailing(test) && messages++ < MAX_MESSAGES ? messageLines(test.message ?? '', root) : undefined,
    }));
  const probes = [...files].filter(([name]) => name.endsWith('.jsonl')).map(([, text]) => stateOf(text));
  if (left.inTree.size > 0 || [...files.keys()].some((name) => /\.(due|trx)$/.test(name)))
    probes.push({ state: 'done' });
  const stoppedEarly = reports.some((report) => !report.whole && report.tests.length === 0);
  if (left.failed && stoppedEarly) return { tests, probes, gap: 'no-start' };
  const exited = wordingOf('earlyExit').some((sign) => sign.test(plain(left.output)));
  if (exited || !reports.every(({ whole }) => whole) || probes.some(({ state }) => state === 'crashed')) {
    return { tests, probes, gap: 'cut-off' };
  }
  return { tests, probes, gap: tests.some((test) => hasRun(test) || isFailing(test)) ? undefined : 'no-tests' };
}
