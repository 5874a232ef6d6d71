import { posix } from 'node:path';
import { type FoundCheck, filesBelow, filesIn, type Place, read, typed } from '../place.ts';
import { usesVsTest } from './runner.ts';

const PROJECT = /\.(cs|fs|vb)proj$/i;
const SOLUTION = /\.slnx?$/i;
const TESTING = /<IsTestProject>\s*true|"(Microsoft\.NET\.Test\.Sdk|MSTest|xunit|NUnit|TUnit)\b/i;
/** The reference to the test framework is often in a Directory.Build.props. */
const NAMED_FOR_TESTS = /Tests?\.\w+$/;

export function detect({ dir }: Place): FoundCheck[] {
  const files = filesIn(dir);
  const solution = files.find((name) => SOLUTION.test(name));
  const isForTests = (path: string) => NAMED_FOR_TESTS.test(path) || TESTING.test(read(dir, path) ?? '');
  const tests = filesBelow(dir, PROJECT, solution ? 3 : 0).filter(isForTests);
  if (tests.length === 0) return [];
  return (solution ? [solution] : tests).map((source, _at, all) => ({
    name: all.length > 1 ? `dotnet-${posix.parse(source).name}` : 'dotnet',
    // With more than one process MSBuild needs Unix sockets, which an executor's sandbox forbids too.
    run: usesVsTest(dir)
      ? `dotnet test ${typed(source)} -m:1`
      : `dotnet test --${solution ? 'solution' : 'project'} ${typed(source)}`,
    source,
  }));
}
