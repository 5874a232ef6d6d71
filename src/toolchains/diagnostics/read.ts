import { posix } from 'node:path';
import { CHECKERS, checkerOf } from '../lookup.ts';
import { type Diagnostic, type Format, matching, type Reading, says, sum, TEST_FAILURE } from './format.ts';
import { CUT, linesOf, sectionsOf } from './sections.ts';

const COMMON = /^(?<file>(?:[A-Za-z]:)?[^\s:"'(]+\.[A-Za-z][\w+]{0,9}):(?<line>\d+):\d+:? (?<message>\S.*)/;
const NO_ERROR = /^(?:- |\[?(?:warning|note|info|hint|help|remark)\b|unformatted: |internal compiler|required from)/i;

/** `file:line:column: message`, from any tool. */
const common: Format = (lines) => {
  if (says(lines, TEST_FAILURE)) return { found: [] };
  const found = matching(lines, 'other', COMMON).filter(({ message }) => !NO_ERROR.test(message));
  return { found, stopped: says(lines, /^compilation terminated|^g?make(\[\d+\])?: \*\*\* /) };
};

export interface Diagnostics {
  found: Diagnostic[];
  /** Counted by the tool but not printed. */
  unlisted: number;
  /** The output was cut or the tool stopped early, with no count. */
  partial: boolean;
  /** Type checkers that found nothing, as the commands that a script echoed show. */
  clean?: string[];
}

/** Workspace runners end the other packages' tasks at the first failure. */
const BAILED = /ERR_PNPM_RECURSIVE_RUN_FIRST_FAIL|^ ERROR {2}run failed/;
const TOTAL = /^(?:Found |✖ \d+ problems? \()(\d+) error/;

function readSection(lines: string[]): Reading[] {
  const readings = CHECKERS.map(({ read }) => read(lines));
  // Most formats are also of the common one, and have the first claim on their places.
  const place = ({ file, line }: Diagnostic) => `${line}:${file}`;
  const claimed = new Set(readings.flatMap(({ found }) => found.map(place)));
  const { found, stopped } = common(lines);
  const rest = found.filter((one) => !claimed.has(place(one)) && !/INTERNAL ERROR|━/.test(one.message));
  return [...readings, { found: rest, stopped: stopped && rest.length > 0 }];
}

/** As an absolute path with forward slashes, even if it has a drive letter. */
const resolved = (from: string, path: string): string =>
  posix.resolve(from, path.replaceAll('\\', '/').replace(/^(?:\/\/\?\/)?([A-Za-z]:\/)/, '/$1'));

/** In `tsc && eslint .`, findings of ESLint's show that tsc had none. */
function cleanCheckers(lines: string[], found: Diagnostic[]): string[] {
  const echoed = lines.filter((line) => /^[>$] /.test(line)).flatMap((line) => line.split(/[^\w-]+/));
  const failing = new Set(found.map(({ tool }) => tool.split(' ')[0]));
  const first = echoed.findIndex((word) => failing.has(word));
  const commands = CHECKERS.filter(({ isCommand }) => isCommand).map(({ name }) => name);
  return commands.filter((tool) => !failing.has(tool) && echoed.slice(0, Math.max(0, first)).includes(tool));
}

/**
 * What linters, type checkers and formatters say in a failed command's output; nothing if none of them spoke.
 * `root` is the repository's absolute root, and `dir` the command's folder from there.
 */
export function readDiagnostics(output: string, root: string, dir: string): Diagnostics | undefined {
  const lines = linesOf(output);
  const top = resolved('/', root);
  const found: Diagnostic[] = [];
  let unlisted = 0;
  let partial = says(lines, BAILED);
  for (const section of sectionsOf(lines)) {
    const folder = resolved(resolved(top, dir), section.folder ?? '.');
    for (const reading of readSection(section.lines)) {
      unlisted += reading.unlisted ?? 0;
      partial ||= reading.stopped === true;
      for (const one of reading.found) {
        const from = checkerOf(one)?.baseOf?.(folder, one.file, top) ?? folder;
        const file = posix.relative(top, resolved(from, one.file));
        if (file && file.split('/')[0] !== '..')
          found.push({ ...one, file, message: one.message.replaceAll(`${top}/`, '') });
      }
    }
  }
  if (found.length + unlisted === 0) return undefined;
  if (lines.includes(CUT)) {
    const missing = sum(lines, TOTAL) - found.length;
    if (missing > 0) unlisted = missing;
    else partial = true;
  }
  const clean = cleanCheckers(lines, found);
  return { found, unlisted, partial, ...(clean.length > 0 && { clean }) };
}
