import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { commandEnv } from '../../system/environment.ts';
import { brokenBy } from '../formats/report.ts';
import { standInsFor } from '../probes/stand-ins.ts';
import type { Toolchain } from '../toolchain.ts';
import { detect } from './detect.ts';
import { settings, skips } from './settings.ts';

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
  skips,
  language: {
    files: /\.cs$/,
    cases: /Tests?\.cs$/,
    imports: /^(global )?using [\w.= ]+;/gm,
    assertion: /Assert\.|\.Should\w*[(<]/,
  },
  programs: { launchers: ['dotnet'] },
};
