import { brokenBy } from '../formats/report.ts';
import { standInsFor } from '../probes/stand-ins.ts';
import type { Toolchain } from '../toolchain.ts';
import { detect } from './detect.ts';

export const dotnet: Toolchain = {
  name: 'dotnet',
  detect,
  files: {
    source: /\.(cs|fs|vb|razor|cshtml)$/,
    test: /(^|[/.])(\w*Tests|Test)\/.*\.(cs|fs|vb)$|Tests\.(cs|fs|vb)$/,
    setUp: /\.((cs|fs|vb)proj|slnx?|props|targets|runsettings)$|(^|\/)global\.json$/,
  },
  env: () => ({
    DOTNET_CLI_TELEMETRY_OPTOUT: '1',
    DOTNET_NOLOGO: '1',
    DOTNET_CLI_UI_LANGUAGE: 'en',
  }),
  probe: {
    standIns: standInsFor('dotnet'),
    unreported: (output) => ({
      tests: brokenBy(/^.*: error [A-Z]+\d+: .* \[(?:.*[/\\])?(?<name>[^/\\]+proj)(::.*)?\]$/gm, output),
      whole: true,
    }),
  },
};
