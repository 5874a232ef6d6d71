// The scripts that checks run in, against each real shell that is installed. PowerShell 7 runs on all three systems.
import { spawnSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { shellArgv } from '../../src/system/shell.ts';
import { quoteOn } from '../../src/system/shell-text/quote.ts';
import { scratch } from '../support/scratch.ts';

const ODD = `it's "é" ‘$x’ \`y\` && (z) #;`;

function run(platform, shell, command, more = {}) {
  const cwd = join(scratch(), "it's [é] $x");
  mkdirSync(join(cwd, 'web'), { recursive: true });
  const files = {
    'say.js': 'console.log(process.argv[2])',
    'fail.js': 'process.exit(3)',
    'warn.js': "console.error('w'.repeat(300))",
    'env.js': 'console.log(process.env[process.argv[2]])',
    'web/where.js': "console.log('web')",
    'check.ps1': 'node fail.js',
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(cwd, name), text);
  const [file, ...args] = shellArgv({ command, cwd, env: { ODD }, greeting: 'hello', ...more }, platform, shell);
  const env = { ...process.env, POWERSHELL_TELEMETRY_OPTOUT: '1', POWERSHELL_UPDATECHECK: 'Off' };
  const { status, stdout, stderr } = spawnSync(file, args, { encoding: 'utf8', env });
  expect(stderr.trim()).toBe('hello');
  return [status, stdout.trim().replaceAll('\r', '')];
}

const EVERYWHERE = [
  ['node warn.js', 0, 'w'.repeat(300)],
  ['node env.js ODD', 0, ODD],
  ['cd web && node where.js', 0, 'web'],
  ['cd nowhere && node say.js ran', expect.toBeOneOf([1, 2]), expect.not.stringMatching(/^ran$/m)],
  ['node fail.js && node say.js a && node say.js b', 3, ''],
  ['node fail.js && node say.js a || node say.js b', 0, 'b'],
  ['node say.js a || node say.js b; node fail.js', 3, 'a'],
  ['node fail.js || node fail.js', 3, ''],
  ['node say.js \'a && b\' &&\n  node say.js "c || d" # && node fail.js', 0, 'a && b\nc || d'],
  ["# It's first\nnode say.js a;\nnode fail.js;\nnode say.js b\n", 3, 'a'],
  ['no-such-program && node say.js a', 127, expect.stringContaining('no-such-program')],
];

const IN_POWERSHELL = [
  ['./check.ps1 && node say.js a', 3, ''],
  ['(node fail.js)', 3, ''],
  ['node fail.js; if (-not $?) { exit 9 }', 9, ''],
  ['node fail.js || exit $LASTEXITCODE', 3, ''],
  ['Get-Item nothing\nnode say.js ran', 1, expect.not.stringMatching(/^ran$/m)],
  ["if ($false) {\n  exit 8\n}\nelse {\n  'a'\n}\n'b',\n'c' |\n  Sort-Object\nnode say.js `\n d", 0, 'a\nb\nc\nd'],
  ["@'\nit's\na && b\n'@", 0, "it's\na && b"],
  ['node say.js a; )', 1, expect.not.stringMatching(/^a$/m)],
];

const SHELLS = [
  ['linux', 'sh'],
  ['linux', 'bash'],
  ['darwin', 'zsh'],
  ['win32', 'pwsh'],
  ['win32', 'powershell'],
];

for (const [platform, shell] of SHELLS) {
  const isForHere = platform === 'win32' || process.platform !== 'win32';
  describe.runIf(isForHere && spawnSync(shell, ['-c', 'exit']).status === 0)(shell, () => {
    test.each(platform === 'win32' ? [...EVERYWHERE, ...IN_POWERSHELL] : EVERYWHERE)('%j', (command, ...result) => {
      expect(run(platform, shell, command)).toEqual(result);
    });

    test('a quoted word stays one word', () => {
      // PowerShell 5.1 itself drops a double quote on its way to a program.
      const word = shell === 'powershell' ? ODD.replaceAll('"', '') : ODD;
      expect(run(platform, shell, `node say.js ${quoteOn(platform, word)}`)).toEqual([0, word]);
    });

    test('variables that need a file are set only where it can be written', () => {
      const told = (file) =>
        run(platform, shell, 'node env.js MORE', { ifWritable: { file, env: { MORE: 'set' } } })[1];
      expect([told(join(scratch(), 'a')), told(join(scratch(), 'no/a'))]).toEqual(['set', 'undefined']);
    });

    test('nothing runs if its folder is gone', () => {
      expect(run(platform, shell, 'node -v', { cwd: join(scratch(), 'gone') })[0]).toBe(126);
    });
  });
}
