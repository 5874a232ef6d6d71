import { spawnSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { shellArgv } from '../../src/system/shell.ts';
import { has } from '../support/bench.ts';

const THROWS = `node -e 'for (let n = 0; n < 20000; n++) require("fs").writeSync(1, n + "\\n"); process.exit(3)'`;

describe.each(['sh', 'bash', 'zsh'])('in %s', (shell) => {
  test.skipIf(!has(shell)).each([
    ['(echo a; echo b; exit 3) 2>&1 | tail -n 1', 3, 'b\n'],
    [`${THROWS} | head -n 1`, 3, '0\n'],
    ['true && false | sort | tee /dev/null | wc -l >/dev/null && echo no', 1, ''],
    ['cat no-such-file 2>/dev/null | tail', 1, ''],
    ['echo a | tee /no/such/folder 2>/dev/null', 1, 'a\n'],
    ['false | tail\necho no', 1, ''],
    ['cat <<END | tail -n 1 # é\né\nb\nEND', 0, 'b\n'],
    ['echo é | cat; echo "a | tail"', 0, 'é\na | tail\n'],
    ['yes | head -n 1', 0, 'y\n'],
    ['while echo y; do sleep 0.1; done | sed 1q', 0, 'y\n'],
    ['(echo usage; exit 2) | grep usage | tail -n 1', 0, 'usage\n'],
    ['! false | tail', 1, ''],
    ['test "$(grep none /dev/null | wc -l)" -eq 0', 0, ''],
    ['false | tail || echo caught', 0, 'caught\n'],
  ])('%j', (command, status, stdout) => {
    const [program, ...args] = shellArgv({ command, cwd: '/', env: {}, greeting: 'hello' }, 'linux', shell);
    expect(spawnSync(program, args, { encoding: 'utf8' })).toMatchObject({ status, stdout });
  });
});
