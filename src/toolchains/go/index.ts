import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import { type Format, matching, says, TEST_FAILURE } from '../diagnostics/format.ts';
import type { FoundCheck, Place } from '../place.ts';
import { standInsFor } from '../probes/stand-ins.ts';
import { exportLines } from '../probes/variables.ts';
import type { Toolchain } from '../toolchain.ts';
import { packages } from './packages.ts';
import { settings } from './settings.ts';

function detect({ dir }: Place): FoundCheck[] {
  return existsSync(join(dir, 'go.mod')) ? [{ name: 'go', run: 'go test ./...', source: 'go.mod' }] : [];
}

const GO = /^(?:vet: )?(?<file>[^\s:]+\.go):(?<line>\d+):\d+: (?<message>.+)/;
const GO_UNCOMPILED =
  /^vet: |\.go:\d+:\d+: (?:undefined|undeclared|syntax error|cannot |invalid |missing |too many|not enough|.*not used)/;

/** `go vet` and `go build`. A package that does not compile is not vetted, nor are those that import it. */
const vet: Format = (lines) =>
  says(lines, TEST_FAILURE) ? { found: [] } : { found: matching(lines, 'go', GO), stopped: says(lines, GO_UNCOMPILED) };

export const go: Toolchain = {
  name: 'go',
  detect,
  files: { source: /\.go$/, setUp: /(^|\/)go\.(mod|sum|work)$/ },
  checkers: [{ name: 'go', read: vet, crossesFiles: () => true }],
  env: (cache) => ({ GOCACHE: join(cache, 'go') }),
  // No variable would do: GOFLAGS=-json makes `go vet` exit 0.
  probe: { standIns: standInsFor('go') },
  settings,
  packages,
  skips: { files: /_test\.go$/, skip: [/^func (?<title>\w+)\(.*\) \{\s*\w+\.Skip(f|Now)?\(/] },
  downloads: {
    program: 'go',
    neededFor: ['go.mod', 'go.work'],
    forExecutor: ({ writable, share }, online) => [
      ...exportLines({ GOCACHE: join(writable, 'go-build') }),
      // The checksum database keeps its state under GOPATH. Checks keep the user's, since they may run programs from it.
      ...(online ? [share(writable, '--gopath')] : []),
    ],
    forChecks: ({ writable, share }) => (existsSync(join(writable, 'go/pkg/mod/cache/lock')) ? [share(writable)] : []),
  },
  language: {
    files: /\.go$/,
    cases: /_test\.go$/,
    imports: /^package \w+|^import (?:\([^)]*\)|[\w. ]*"[^"]*")/gm,
    assertion: /\bt\.(Error|Fatal|Fail|\w*[eE]qual)|\brequire\.\w/,
    unitOf: posix.dirname,
  },
  syntax: {
    files: /\.go$/,
    grammar: () => import('./grammar.ts'),
    suppressions: {
      wholeFile: /\/\/(lint:file-ignore|\s?nolint(?=.*\r?\npackage ))/,
      local: /\/\/\s?(nolint|lint:ignore)/,
    },
  },
  programs: { launchers: ['go'], linters: ['gofmt', 'vet'] },
  wording: {
    noise: [/^\s*(=== (RUN|PAUSE|CONT|NAME)|--- (FAIL|PASS):|FAIL$)/],
    uncompiled: [/\[(build|setup) failed\]|\.go:\d+:\d+: /],
    refusedUnixSocket: [/\b(listen|dial) unix\w* .{0,200}operation not permitted/],
    refusedHost: [/\blookup \S+ on \S+:53: .{0,120}(connection refused|operation not permitted)/],
  },
};
