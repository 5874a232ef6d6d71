import * as fs from 'node:fs';
import { isAbsolute, relative, sep } from 'node:path';
import type { Command, CommandResult } from '../../run/results.ts';
import { insideFolder, readRange } from '../../system/files.ts';
import { clip, oneLine } from '../../system/text.ts';
import type { Report } from '../../toolchains/formats/report.ts';
import { TOOLCHAINS } from '../../toolchains/list.ts';
import { messageLines } from '../judge/evidence.ts';
import { hasRun, isFailing, type TestCase } from '../test-list.ts';

/** The file that $LH_REPORT names. */
export const OWN_REPORT = 'report';
/** Made by the command's shell, if the sandbox lets it write in the folder at all. */
export const WRITABLE = 'writable';

const END = '{"end":true}\n';
const MAX_BYTES = 32 * 1024 * 1024;
const MAX_MESSAGES = 500;
const STATUSES = ['passed', 'failed', 'skipped', 'broken'];

/** The folder's reports; null for one that is a link, a FIFO or too large. Sandboxed code wrote them, and we are not confined. */
function readReports(folder: string): Map<string, string | null> {
  let room = MAX_BYTES;
  const read = (name: string) => {
    if (!fs.lstatSync(name).isFile()) return null;
    const fd = fs.openSync(name, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK | fs.constants.O_NOFOLLOW);
    try {
      const stats = fs.fstatSync(fd);
      if (!stats.isFile() || stats.nlink > 1 || stats.size > room) return null;
      room -= stats.size;
      return new TextDecoder().decode(readRange(fd, 0, stats.size));
    } finally {
      fs.closeSync(fd);
    }
  };
  const wanted = (name: string) => /\.(jsonl|xml|tap)$/.test(name) || [OWN_REPORT, WRITABLE].includes(name);
  try {
    const names = () => fs.readdirSync('.').filter(wanted).sort();
    return insideFolder(folder, () => new Map(names().map((name) => [name, read(name)])));
  } catch {
    // The command removed the folder, swapped it for a link or locked it.
    return new Map([['lost.jsonl', null]]);
  }
}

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

async function parse(format: 'junit' | 'tap', text: string | null): Promise<Report> {
  try {
    if (text === null) return { tests: [], whole: false };
    return format === 'junit'
      ? (await import('../../toolchains/formats/junit.ts')).parseJunit(text)
      : (await import('../../toolchains/formats/tap.ts')).parseTap(text);
  } catch {
    // The XML parser refuses some input by throwing, such as nesting without end.
    return { tests: [], whole: false };
  }
}

async function reportsOf(files: Map<string, string | null>, { report }: Command, output: string): Promise<Report[]> {
  const own = files.get(OWN_REPORT);
  if (own !== undefined) return [await parse(report ?? (own?.trimStart().startsWith('<') ? 'junit' : 'tap'), own)];
  if (report) return report === 'tap' && /^(1\.\.\d|(not )?ok\b)/m.test(output) ? [await parse('tap', output)] : [];
  const probed = [...files].filter(([name]) => name.endsWith('.jsonl')).map(([, text]) => parseLines(text));
  const written = [...files].filter(([name]) => /\.(xml|tap)$/.test(name));
  const parsed = written.map(([name, text]) => parse(name.endsWith('.xml') ? 'junit' : 'tap', text));
  return [...probed, ...(await Promise.all(parsed))];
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

/** What a command that ran under `root` left in `folder` about its tests. */
export async function collect(folder: string, command: Command, root: string, output: string): Promise<Collected> {
  const files = readReports(folder);
  const reports = await reportsOf(files, command, output);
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
  if (!reports.every(({ whole }) => whole) || probes.some(({ state }) => state === 'crashed')) {
    return { tests, probes, gap: 'cut-off' };
  }
  return { tests, probes, gap: tests.some((test) => hasRun(test) || isFailing(test)) ? undefined : 'no-tests' };
}
