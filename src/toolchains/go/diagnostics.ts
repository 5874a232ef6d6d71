import { TEST_FAILURE } from '../diagnostics/common.ts';
import { type Checker, type Format, matching, says } from '../diagnostics/format.ts';

const GO = /^(?:vet: )?(?<file>[^\s:]+\.go):(?<line>\d+):\d+: (?<message>.+)/;
const GO_UNCOMPILED =
  /^vet: |\.go:\d+:\d+: (?:undefined|undeclared|syntax error|cannot |invalid |missing |too many|not enough|.*not used)/;

/** `go vet` and `go build`. A package that does not compile is not vetted, nor are those that import it. */
const go: Format = (lines) =>
  says(lines, TEST_FAILURE) ? { found: [] } : { found: matching(lines, 'go', GO), stopped: says(lines, GO_UNCOMPILED) };

export const checkers: Checker[] = [{ name: 'go', read: go, crossesFiles: () => true }];
