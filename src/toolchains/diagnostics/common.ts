import { type Format, matching, says } from './format.ts';

/** A failing test may print anything, so the loosest forms are not believed beside one. */
export const TEST_FAILURE =
  /^(?: {0,8}--- FAIL: | ?FAIL\s|={3,} (?:FAILURES|ERRORS) =|not ok \d|✖ failing tests|test result: FAILED| {2}\d+ failing$)/;

const COMMON = /^(?<file>(?:[A-Za-z]:)?[^\s:"'(]+\.[A-Za-z][\w+]{0,9}):(?<line>\d+):\d+:? (?<message>\S.*)/;
const NO_ERROR = /^(?:- |\[?(?:warning|note|info|hint|help|remark)\b|unformatted: |internal compiler|required from)/i;

/** `file:line:column: message`, from any tool. */
export const common: Format = (lines) => {
  if (says(lines, TEST_FAILURE)) return { found: [] };
  const found = matching(lines, 'other', COMMON).filter(({ message }) => !NO_ERROR.test(message));
  return { found, stopped: says(lines, /^compilation terminated|^g?make(\[\d+\])?: \*\*\* /) };
};
