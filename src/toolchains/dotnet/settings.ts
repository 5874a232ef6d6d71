import type { CheckConfig } from '../settings/declarations.ts';

export const settings: CheckConfig = {
  programs: [
    {
      name: /^dotnet$/,
      when: /^test\b/,
      examines: /\.(cs|fs|vb)$/,
      configOptions: ['-s', '--settings'],
      configs: [
        { name: /\.runsettings$/ },
        { name: /\.slnx?$/, kept: /"[^"\n]*Test[^"\n]*proj"/ },
        {
          name: /\.((cs|fs|vb)proj|props|targets)$/,
          kept: /<IsTestProject\b[^>]*>\s*true|"(Microsoft\.NET\.Test\.Sdk|xunit\.runner\.visualstudio|\w+\.?TestAdapter)"/,
          fixed:
            /<(VSTest\w+|RunSettingsFilePath|TestingPlatformCommandLineArguments)\b[^<]*|<Compile\s+Remove="[^"]*Test[^"]*"/,
        },
      ],
    },
  ],
  testCommand: /\bdotnet test\b/,
};
