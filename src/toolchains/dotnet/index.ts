import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, posix } from 'node:path';
import { commandEnv } from '../../system/environment.ts';
import { brokenBy } from '../formats/report.ts';
import { type FoundCheck, filesBelow, filesIn, type Place, read, typed } from '../place.ts';
import { standInsFor } from '../probes/stand-ins.ts';
import type { Toolchain } from '../toolchain.ts';
import { usesVsTest } from './runner.ts';
import { settings } from './settings.ts';

const PROJECT = /\.(cs|fs|vb)proj$/i;
const SOLUTION = /\.slnx?$/i;
const TESTING = /<IsTestProject>\s*true|"(Microsoft\.NET\.Test\.Sdk|MSTest|xunit|NUnit|TUnit)\b/i;
/** The reference to the test framework is often in a Directory.Build.props. */
const NAMED_FOR_TESTS = /Tests?\.\w+$/;

function detect({ dir }: Place): FoundCheck[] {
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

export const dotnet: Toolchain = {
  name: 'dotnet',
  detect,
  files: {
    source: /\.(cs|fs|vb|razor|cshtml)$/,
    test: /(^|[/.])(\w*Tests|Test)\/.*\.(cs|fs|vb)$|Tests\.(cs|fs|vb)$/,
    setUp: /\.((cs|fs|vb)proj|slnx?|props|targets|runsettings)$|(^|\/)global\.json$/,
  },
  env: (cache) => ({
    DOTNET_CLI_TELEMETRY_OPTOUT: '1',
    DOTNET_NOLOGO: '1',
    DOTNET_CLI_UI_LANGUAGE: 'en',
    // The compiler's server needs a Unix socket, and the audit of packages a network.
    UseSharedCompilation: 'false',
    NuGetAudit: 'false',
    // Its first run writes in its home. Later ones only read there, and find the user's packages and feeds.
    ...(!commandEnv().DOTNET_CLI_HOME && !existsSync(join(homedir(), '.dotnet')) && { DOTNET_CLI_HOME: cache }),
  }),
  probe: {
    standIns: standInsFor('dotnet'),
    unreported: (output) => ({
      tests: brokenBy(/^.*: error [A-Z]+\d+: .* \[(?:.*[/\\])?(?<name>[^/\\]+proj)(::.*)?\]$/gm, output),
      whole: true,
    }),
  },
  settings,
  skips: {
    files: /\.cs$/,
    skip: [/(\bSkip\s*=|[[,]\s*Ignore\b)[^{;]*?\b(void|Task) (?<title>\w+)\(/],
  },
  language: {
    files: /\.cs$/,
    cases: /Tests?\.cs$/,
    imports: /^(global )?using [\w.= ]+;/gm,
    assertion: /Assert\.|\.Should\w*[(<]/,
  },
  programs: { launchers: ['dotnet'] },
};
