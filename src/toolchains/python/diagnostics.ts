import {
  type Checker,
  type Diagnostic,
  type Format,
  matching,
  named,
  says,
  underHeadings,
  unformatted,
} from '../diagnostics/format.ts';

const RULE = String.raw`(?:[A-Z]{1,5}\d{3,4} |(?:invalid-syntax|SyntaxError): )`;
const CONCISE = new RegExp(
  String.raw`^(?<file>\S.*?\.(?:pyi?|ipynb))(?::cell \d+)?:(?<line>\d+):\d+: (?<message>${RULE}.*)`,
);
const HEADING = new RegExp(`^(?:${RULE}|(?!unformatted|warning|note|help|info)[a-z][a-z-]*: )`);

/** ruff in each of its forms, and flake8, whose form is ruff's concise one. */
const ruff: Format = (lines) => {
  const full = underHeadings(lines)
    .filter(({ heading, file }) => /\.(pyi?|ipynb|toml)$/.test(file) && HEADING.test(heading))
    .filter(({ heading }) => !heading.startsWith('error: '))
    .map(({ heading, file, line }) => ({ tool: 'ruff', file, line, message: heading }));
  const concise = matching(lines, says(lines, /^Found \d+ errors?(\.$| \(\d+ fixed)/) ? 'ruff' : 'flake8', CONCISE);
  // The star says that a fix is at hand, which can change while the error stays.
  return { found: [...full, ...concise].map((one) => ({ ...one, message: one.message.replace(' [*] ', ' ') })) };
};

const MYPY = /^(\S.*?\.pyi?):(\d+)(?::\d+){0,3}: (error|note):(.*)/;
const ERROR_CODE = /\[[a-z-]+\]$/;
const WRAPPED_LINES = 8;

/** `--pretty` wraps a message at a place that depends on its line number. The error code marks its end. */
function unwrapped(start: string, following: string[]): string {
  let message = start;
  for (const text of following) {
    if (ERROR_CODE.test(message) || !/^\S/.test(text) || MYPY.test(text)) break;
    message += ` ${text}`;
  }
  return (ERROR_CODE.test(message) ? message : start).replace(/ +/g, ' ').trim();
}

const mypy: Format = (lines) => {
  const found: Diagnostic[] = [];
  lines.forEach((text, at) => {
    const [, file, line, level, start = ''] = MYPY.exec(text) ?? [];
    if (!file || level !== 'error' || start.includes('INTERNAL ERROR')) return;
    const message = unwrapped(start, lines.slice(at + 1, at + 1 + WRAPPED_LINES));
    found.push({ tool: 'mypy', file, line: Number(line), message });
  });
  return { found, stopped: says(lines, /errors prevented further checking|error: INTERNAL ERROR/) };
};

const ruffFormat: Format = (lines) => {
  const full = underHeadings(lines).filter(({ heading }) => heading.startsWith('unformatted: '));
  const files = [
    ...full.map(({ file }) => file),
    ...named(lines, /^(\S.*?)(?::cell \d+)?:\d+:\d+: unformatted: /),
    ...named(lines, /^Would reformat: (.+)/),
  ];
  return { found: unformatted('ruff format', files) };
};

const black: Format = (lines) => {
  const unparsed = matching(lines, 'black', /^error: cannot format (?<file>.+?): (?<message>Cannot parse)/);
  return { found: [...unformatted('black', named(lines, /^would reformat (.+)/)), ...unparsed] };
};

export const checkers: Checker[] = [
  { name: 'ruff', read: ruff },
  { name: 'mypy', read: mypy, crossesFiles: () => true, isCommand: true },
  { name: 'ruff format', read: ruffFormat },
  { name: 'black', read: black },
];
