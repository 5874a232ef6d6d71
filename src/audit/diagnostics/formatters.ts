import { type Diagnostic, type Format, matching, says, underHeadings } from './format.ts';

/** One for each file: how many places differ says nothing about who made them differ. */
function unformatted(tool: string, files: string[]): Diagnostic[] {
  return [...new Set(files)].map((file) => ({ tool, file, message: 'is not formatted' }));
}

const named = (lines: string[], pattern: RegExp): string[] => lines.flatMap((line) => pattern.exec(line)?.[1] ?? []);

export const prettier: Format = (lines) => {
  // Any program may start a line with `[warn]`.
  if (!says(lines, /^Checking formatting\.\.\.|^\[warn\] Code style issues found/)) return { found: [] };
  const files = named(lines, /^\[warn\] (?!Code style issues|Ignored unknown|.* is deprecated)(.*[^.])$/);
  const unparsed = matching(lines, 'prettier', /^\[error\] (?<file>[^:]+): (?<message>SyntaxError: .*)/);
  return { found: [...unformatted('prettier', files), ...unparsed] };
};

export const ruffFormat: Format = (lines) => {
  const full = underHeadings(lines).filter(({ heading }) => heading.startsWith('unformatted: '));
  const files = [
    ...full.map(({ file }) => file),
    ...named(lines, /^(\S.*?)(?::cell \d+)?:\d+:\d+: unformatted: /),
    ...named(lines, /^Would reformat: (.+)/),
  ];
  return { found: unformatted('ruff format', files) };
};

export const black: Format = (lines) => {
  const unparsed = matching(lines, 'black', /^error: cannot format (?<file>.+?): (?<message>Cannot parse)/);
  return { found: [...unformatted('black', named(lines, /^would reformat (.+)/)), ...unparsed] };
};

export const rustfmt: Format = (lines) => ({
  found: unformatted('rustfmt', named(lines, /^Diff in (.+?)(?::| at line )\d+:$/)),
});
