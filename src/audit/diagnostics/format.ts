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

/** Starts the message of a warning that fails its tool. Tools show that only once their errors are gone. */
export const WARNING = 'warning: ';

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
