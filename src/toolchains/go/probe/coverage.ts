// Has `go test` write a profile of the wanted files' packages, and makes a trace of it.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, posix, relative, resolve, sep } from 'node:path';
import { attempt } from '../../../system/errors.ts';
import { type CoverageRequest, type CoverageTrace, REQUEST } from '../../formats/coverage.ts';

/** A profile names a file by its package's import path. */
function importPathOf(file: string, folder = dirname(file)): string | undefined {
  const manifest = join(folder, 'go.mod');
  if (!existsSync(manifest)) return dirname(folder) === folder ? undefined : importPathOf(file, dirname(folder));
  const module = /^module\s+"?([^\s"]+)/m.exec(readFileSync(manifest, 'utf8'))?.[1];
  return `${module}/${relative(folder, file).split(sep).join('/')}`;
}

function traceOf(profile: string, paths: Map<string | undefined, string>, isPartial: boolean): CoverageTrace {
  const ran: CoverageTrace['ran'] = {};
  for (const [, name, ...numbers] of profile.matchAll(/^(.+):(\d+)\.(\d+),(\d+)\.(\d+) \d+ [1-9]\d*$/gm)) {
    const path = paths.get(name);
    const [line = 0, column = 0, endLine = 0, endColumn = 0] = numbers.map(Number);
    if (path === undefined) continue;
    ran[path] ??= [];
    ran[path].push([line, column - 1, endLine, endColumn - 1]);
  }
  return { ran, watched: 'go', isPartial };
}

/** The flags to add, and what to do once the tests have run. Flags of the command's own for coverage stay as they are. */
export function coverageFor(args: string[]): { flags: string[]; finish(): void } | undefined {
  const folder = process.env.LH_COVERAGE;
  const request: CoverageRequest | undefined = folder
    ? attempt(() => JSON.parse(readFileSync(join(folder, REQUEST), 'utf8')))
    : undefined;
  const files = Object.keys(request?.lines ?? {}).filter((path) => path.endsWith('.go'));
  if (!folder || !request || files.length === 0) return undefined;
  const paths = new Map(files.map((path) => [importPathOf(join(request.root, path)), path]));
  const packages = new Set([...paths.keys()].flatMap((name) => (name ? posix.dirname(name) : [])));
  const line = args.join('\0');
  const theirs = /(?:^|\0)--?coverprofile[=\0]([^\0]+)/.exec(line)?.[1];
  if (!theirs && /(^|\0)--?cover/.test(line)) return undefined;
  const profile = theirs
    ? resolve(args[0] === '-C' ? (args[1] as string) : '', theirs)
    : join(folder, `${process.pid}.out`);
  const finish = () => {
    const trace = traceOf(readFileSync(profile, 'utf8'), paths, theirs !== undefined);
    writeFileSync(join(folder, `${process.pid}.jsonl`), `${JSON.stringify(trace)}\n`);
  };
  return {
    flags: theirs ? [] : [`-coverprofile=${profile}`, `-coverpkg=${[...packages].join(',')}`],
    finish: () => attempt(finish),
  };
}
