import { type Format, matching, says, underHeadings } from './format.ts';

const RUST_SHORT = /^(?<file>\S.*?\.rs):(?<line>\d+):\d+: (?<message>error(?:\[E\d+\])?: .*)/;

/** rustc, and clippy, which speaks through it. */
export const rustc: Format = (lines) => {
  const full = underHeadings(lines)
    .filter(({ heading, file }) => file.endsWith('.rs') && /^error(\[E\d+\])?: (?!internal compiler)/.test(heading))
    .map(({ heading, file, line }) => ({ tool: 'rustc', file, line, message: heading }));
  const found = [...full, ...matching(lines, 'rustc', RUST_SHORT)];
  // Any error leaves the crate's later passes, and the crates that depend on it, unchecked.
  return { found: found.map((one) => ({ ...one, message: one.message.replace(/^error: /, '') })), stopped: !!found[0] };
};

/** A failing test may print anything, so the loosest forms are not believed beside one. */
const TEST_FAILURE =
  /^(?: {0,8}--- FAIL: | ?FAIL\s|={3,} (?:FAILURES|ERRORS) =|not ok \d|✖ failing tests|test result: FAILED| {2}\d+ failing$)/;

const GO = /^(?:vet: )?(?<file>[^\s:]+\.go):(?<line>\d+):\d+: (?<message>.+)/;
const GO_UNCOMPILED =
  /^vet: |\.go:\d+:\d+: (?:undefined|undeclared|syntax error|cannot |invalid |missing |too many|not enough|.*not used)/;

/** `go vet` and `go build`. A package that does not compile is not vetted, nor are those that import it. */
export const go: Format = (lines) =>
  says(lines, TEST_FAILURE) ? { found: [] } : { found: matching(lines, 'go', GO), stopped: says(lines, GO_UNCOMPILED) };

const COMMON = /^(?<file>(?:[A-Za-z]:)?[^\s:"'(]+\.[A-Za-z][\w+]{0,9}):(?<line>\d+):\d+:? (?<message>\S.*)/;
const NO_ERROR = /^(?:- |\[?(?:warning|note|info|hint|help|remark)\b|unformatted: |internal compiler|required from)/i;

/** `file:line:column: message`, from any tool. */
export const common: Format = (lines) => {
  if (says(lines, TEST_FAILURE)) return { found: [] };
  const found = matching(lines, 'other', COMMON).filter(({ message }) => !NO_ERROR.test(message));
  return { found, stopped: says(lines, /^compilation terminated|^g?make(\[\d+\])?: \*\*\* /) };
};
