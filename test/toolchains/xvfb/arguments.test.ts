import { expect, test } from 'vitest';
import { overTcp } from '../../../src/toolchains/xvfb/probe/arguments.ts';

const DEFAULT = '-screen 0 1280x1024x24';

test.each([
  [['pytest', '-s', 'x'], DEFAULT, ['pytest', '-s', 'x']],
  [['-a', '-n', '5', '--', '-odd'], DEFAULT, ['-odd']],
  [['--auto-servernum', '--server-args=-screen 0 8x8x8', 'app'], '-screen 0 8x8x8', ['app']],
  [['-as', '-dpi 96', '-e', 'errors', 'app'], '-dpi 96', ['app']],
  [['-s-dpi 96', '--wait', '1', 'app'], '-dpi 96', ['app']],
])('xvfb-run %j keeps its screen and its command', (given, server, command) => {
  const args = overTcp(given);
  expect(args.slice(args.indexOf('--listen-tcp') + 1)).toEqual([
    ...['--server-args', `${server} -listen tcp -nolisten unix -nolisten local`],
    ...['sh', '-c', 'DISPLAY=127.0.0.1$DISPLAY exec "$@"', 'sh', ...command],
  ]);
});

test('with no command, the arguments are left alone', () => {
  expect(overTcp(['--help'])).toEqual(['--help']);
});
