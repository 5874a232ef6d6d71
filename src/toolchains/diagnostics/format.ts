export interface Diagnostic {
  tool: string;
  /** From the repository's root, with forward slashes. */
  file: string;
  line?: number;
  message: string;
}

/** What one format finds in a section of output. Its paths are still as the tool printed them. */
export interface Reading {
  found: Diagnostic[];
  /** Counted by the tool, but not printed. */
  unlisted?: number;
  /** The tool gave up before it had looked at everything. */
  stopped?: boolean;
}

export type Format = (lines: string[]) => Reading;

/** A linter, a type checker, a compiler or a formatter. */
export interface Checker {
  /** The `tool` of its diagnostics. */
  name: string;
  read: Format;
  /** Whether a change to another file can cause this error, or fix it. */
  crossesFiles?(message: string): boolean;
  /** Its name is the command that runs it, so a script that got past that command shows that it found nothing. */
  isCommand?: boolean;
  /** It may count errors of which it shows none. */
  truncates?: boolean;
  /** The folder that a printed path starts from, if that is not the one that it ran in. */
  baseOf?(folder: string, file: string, top: string): string;
}

/** Starts the message of a warning that fails its tool. Tools show that only once their errors are gone. */
export const WARNING = 'warning: ';

/** A failing test may print anything, so the loosest forms are not believed beside one. */
export const TEST_FAILURE =
  /^(?: {0,8}--- FAIL: | ?FAIL\s|={3,} (?:FAILURES|ERRORS) =|not ok \d|✖ failing tests|test result: FAILED| {2}\d+ failing$)/;

/** The diagnostics on the lines that match a pattern with the groups `file`, `message` and, if it has one, `line`. */
export function matching(lines: string[], tool: string, pattern: RegExp): Diagnostic[] {
  return lines.flatMap((text) => {
    const { file, line, message } = pattern.exec(text)?.groups ?? {};
    return file && message ? [{ tool, file, ...(line && { line: Number(line) }), message }] : [];
  });
}

export const says = (lines: string[], pattern: RegExp): boolean => lines.some((line) => pattern.test(line));

/** The sum of the numbers that the pattern's first group finds. */
export const sum = (lines: string[], pattern: RegExp): number =>
  lines.reduce((total, line) => total + Number(pattern.exec(line)?.[1] ?? 0), 0);

/** The form of rustc and ruff: an unindented heading, and its place on an arrow below it. */
export function underHeadings(lines: string[]): { heading: string; file: string; line: number }[] {
  const found = [];
  let heading: string | undefined;
  for (const text of lines) {
    const [, file, line] = /^ {0,9}--> (.+?)(?::cell \d+)?:(\d+):\d+$/.exec(text) ?? [];
    if (file && heading) found.push({ heading, file, line: Number(line) });
    if (file || !text) heading = undefined;
    else if (/^\S/.test(text)) heading = text;
  }
  return found;
}

/** One for each file: how many places differ says nothing about who made them differ. */
export function unformatted(tool: string, files: string[]): Diagnostic[] {
  return [...new Set(files)].map((file) => ({ tool, file, message: 'is not formatted' }));
}

export const named = (lines: string[], pattern: RegExp): string[] =>
  lines.flatMap((line) => pattern.exec(line)?.[1] ?? []);
