import {
  type Checker,
  type Diagnostic,
  type Format,
  matching,
  named,
  says,
  sum,
  unformatted,
  WARNING,
} from '../diagnostics/format.ts';

const TSC_PLAIN = /^(?<file>\S.*?)\((?<line>\d+),\d+\): error (?<message>TS\d+: .*)/;
const TSC_PRETTY = /^(?<file>\S.*?):(?<line>\d+):\d+ - error (?<message>TS\d+: .*)/;

const tsc: Format = (lines) => {
  const all = [...matching(lines, 'tsc', TSC_PLAIN), ...matching(lines, 'tsc', TSC_PRETTY)];
  // A fault in its settings is no finding about the code.
  const found = all.filter(({ file, message }) => !(file.endsWith('.json') && /^TS(5|6|18)\d{3}:/.test(message)));
  // While there are syntax errors, which are numbered from 1000, it checks no types.
  const syntaxOnly = found.length > 0 && found.every(({ message }) => /^TS1\d{3}:/.test(message));
  return { found, stopped: syntaxOnly || found.length < all.length };
};

const eslint: Format = (lines) => {
  const strict = says(lines, /^ESLint found too many warnings|^[>$] .*--max-warnings[ =]0\b/);
  const found: Diagnostic[] = [];
  let file: string | undefined;
  for (const text of lines) {
    const [, line, level, words] = /^ {2,9}(\d+):\d+ +(error|warning) +(\S.*)/.exec(text) ?? [];
    if (file && words && (strict || level === 'error')) {
      // The columns are padded to the file's longest message.
      const message = (level === 'error' ? '' : WARNING) + words.replace(/ +/g, ' ');
      found.push({ tool: 'eslint', file, line: Number(line), message });
    } else if (/^(\/|[A-Za-z]:\\)/.test(text)) file = text;
    else if (!text) file = undefined;
  }
  return { found };
};

const BIOME_HEADING = /^(\S.*?)(?::(\d+):\d+)? ([a-z][\w/]*)(?: {2}FIXABLE )? ━/;

const biome: Format = (lines) => {
  const summary = lines.flatMap((text, at) => (/^Checked \d+ files? in /.test(text) ? lines.slice(at, at + 4) : []));
  // Without a summary it never got to the code, as when its settings are wrong.
  if (summary.length === 0) return { found: [] };
  const strict = says(lines, /^ {2}[×✖] Some warnings were emitted|^[>$] .*--error-on-warnings/);
  const found: Diagnostic[] = [];
  lines.forEach((text, at) => {
    const [, file, line, rule] = BIOME_HEADING.exec(text) ?? [];
    const [, sign, words] = /^ {2}([×✖!⚠]) (.*)/.exec(lines[at + 2] ?? '') ?? [];
    const warning = sign === '!' || sign === '⚠';
    if (!file || !words || rule?.startsWith('internalError') || (warning && !strict)) return;
    const message = `${warning ? WARNING : ''}${rule}: ${words}`;
    found.push({ tool: 'biome', file, ...(line && { line: Number(line) }), message });
  });
  const total = sum(summary, strict ? /^Found (\d+) (?:error|warning)/ : /^Found (\d+) error/);
  return { found, unlisted: says(lines, /^Diagnostics not shown: /) ? Math.max(0, total - found.length) : 0 };
};

const prettier: Format = (lines) => {
  // Any program may start a line with `[warn]`.
  if (!says(lines, /^Checking formatting\.\.\.|^\[warn\] Code style issues found/)) return { found: [] };
  const files = named(lines, /^\[warn\] (?!Code style issues|Ignored unknown|.* is deprecated)(.*[^.])$/);
  const unparsed = matching(lines, 'prettier', /^\[error\] (?<file>[^:]+): (?<message>SyntaxError: .*)/);
  return { found: [...unformatted('prettier', files), ...unparsed] };
};

export const checkers: Checker[] = [
  { name: 'tsc', read: tsc, crossesFiles: () => true, isCommand: true },
  { name: 'eslint', read: eslint },
  { name: 'biome', read: biome, truncates: true },
  { name: 'prettier', read: prettier },
];
