import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { describe, expect, test } from 'vitest';
import { printerOfScript } from '../../src/hosts/codex/script.ts';
import { classify } from '../../src/ledger/command.ts';
import { findPrintouts, Printout } from '../../src/ledger/printout.ts';
import { TextFile } from '../../src/ledger/text-file.ts';
import { scratch } from '../support/scratch.ts';

describe.runIf(process.platform === 'linux')("a read is understood as GNU's programs carry it out", () => {
  const folder = scratch();
  const rows = Array.from({ length: 30 }, (_, at) => (at % 7 === 3 ? '' : `rów ${at + 1}`));
  writeFileSync(join(folder, 'f'), `${rows.join('\n')}\n`);
  writeFileSync(join(folder, 'open end'), `\ufeff${rows.join('\r\n')}`);

  test.each([
    'cat f f',
    'cat < f',
    'cat -- open\\ end',
    'cat -n "open end"',
    "nl -ba 'open end' | sed -n '25,99p'",
    'nl -b a f | head -n 12 | tail -3',
    "sed -n '3,5p;20p;4,$p' f",
    'sed -n -e 2p -e 9,+2p f',
    "sed -ne '9,4p' f",
    'head f; tail f',
    'head --lines=3 f && tail -n+28 f',
    "awk 'NR>=4 && NR<=9' f 2>/dev/null",
    '(cd /; cd /usr); LC_ALL=C command cat f',
    `sh -c "sed -n 2,3p f"; timeout 50 env A=1 /bin/cat f`,
  ])('%s', (text) => {
    const { kind, reads } = classify(text, folder);
    const printouts = reads.map((read) => new Printout(read, TextFile.load(read.path) as TextFile));
    const output = execFileSync('bash', ['-c', text], { cwd: folder, encoding: 'utf8' });
    expect(kind).toBe('inspection');
    expect(findPrintouts(printouts, output).exact).toBe(true);
    expect(findPrintouts(printouts, output.replace('rów', 'row')).exact).toBe(false);
  });
});

test.each([
  'cat $FILE',
  'cat *.md',
  'cat {a,b}',
  'cat "$(ls)"',
  'cat ~other/f',
  'cat f > g',
  'cat f >&2',
  'cat - f',
  'cat -v f',
  'cat <<END\nf\nEND',
  'tail -f log',
  'head -c 9 f',
  'head -n -3 f',
  'head a b',
  "sed '1,5p' f",
  "sed -n '1,5p;w out' f",
  'sed -n 1,5p -i f',
  'sed -n 5,9p f | nl -ba',
  'cd $DIR && cat f',
  'cd - && cat f',
  'cd gone/.. && cat f',
  './cat f',
  'for f in a b; do cat f; done',
  "cat 'f",
  `cat f ${'#'.repeat(40_000)}`,
  `${'('.repeat(9000)}cat f${')'.repeat(9000)}`,
])('no read is claimed where the text does not show one (%#)', (text) => {
  expect(classify(text, '/r').reads).toEqual([]);
});

test.each([
  ['rg -n -g "*.ts" -A3 -e one -e two src lib', ['/r/src', '/r/lib']],
  ['rg --files | sort | head -5', ['/r/.']],
  ['cd sub && grep -rn --include=x -m 2 word /abs', ['/abs']],
  ['rg -- -word a | grep -v test | wc -l', ['/r/a']],
  ['sed -n 1,9p a && rg word b', ['/r/a', '/r/b']],
])('the output of %s depends on its roots alone', (text, paths) => {
  expect(classify(text, '/r').roots?.map(({ path }) => resolve(path))).toEqual(paths.map((path) => resolve(path)));
});

test.each([
  'rg -f patterns src',
  'rg --pre ./decode word src',
  'rg --sort modified word src',
  'rg --stats word src',
  'rg -L word src',
  'rg "$WORD" src',
  'rg word src | xargs cat',
  'rg word src | grep -r other',
  'rg word src | sort -o out',
  'rg word src | grep -f list',
  'rg word src > out',
  'grep word',
  'find . -mmin -5',
  'ls -l',
  'cat a; date',
  'cat a || cat b',
  'cat a &',
  '! cat a',
  'time cat a',
  'timeout 1 cat a',
  'PATH=bin cat a',
  'npm test',
  'npm install',
  'curl localhost',
])('%s is never reused', (text) => {
  expect(classify(text, '/r').roots).toBeUndefined();
});

test.each([
  ['test', ['npx vitest run a', 'env A=1 go test ./... | tail -5', 'python3 -m pytest', 'mise exec -- cargo test']],
  ['test', ['npm run lint:ci > log 2>&1', 'node --test', 'make check']],
  ['setup', ['npm ci', 'uv pip install x', 'make']],
  ['modification', ['sed -Ei s/a/b/ f', 'echo x >> f', 'gofmt -s -w f.go', 'git -C sub checkout .', 'cat a; rm a']],
  ['search', ['git grep word', 'find . -name x | sort']],
  ['query', ['git status --short', 'wc -l f']],
  ['unknown', ['', 'sleep 5; npm test', 'find . -delete', 'echo $(./run)', 'node build.js']],
])('%s: %j', (kind, texts) => {
  expect(texts.map((text) => classify(text, '/r').kind)).toEqual(texts.map(() => kind));
});

describe('a code-mode script', () => {
  const EXEC = 'tools.exec_command({ cmd: "cat f" })';
  const script = (body) => `const r = await ${EXEC};\n${body.replaceAll('EXEC', EXEC)}`;

  test.each([
    'text(r.output)',
    'text(JSON.stringify({ code: r.exit_code, out: r.output }, null, 2))',
    'if (r.exit_code !== 0) exit(); text("f:\\n" + (r.output || "(none)").trim())',
    'const [a, { output }] = await Promise.all([EXEC, EXEC]); text(a); text(output)',
    'const all = await Promise.all([1, 2].map(() => EXEC)); for (let i = 0; i < all.length; i++) text(all[i].output)',
    'const parts = []; for (const n of [1, 2]) parts.push((await EXEC).output); text(parts.join("\\n"))',
    'for (const [i, x] of [r].entries()) text(i + x.output)',
  ])('only prints in: %s', (body) => {
    expect(printerOfScript(script(body))?.strings).toContain('cat f');
  });

  test.each([
    'text(r.output.slice(0, 99))',
    'text(r.output.length)',
    'text(r.output[0])',
    'text(r["output"].length)',
    'const key = "output"; text(r[key].length)',
    'text(r.original_token_count > 9)',
    'text(r.output === "x")',
    'text(/x/.test(r.output))',
    'text(JSON.parse(r.output).name)',
    'text(JSON.stringify(r).length)',
    'text(Object.values(r)[4].length)',
    'store("f", r)',
    'await tools.apply_patch("*** Add File: g\\n" + r.output)',
    'await tools.exec_command({ cmd: r.output })',
    'const { output: { length } } = r; text(length)',
    'const [first] = r.output; text(first)',
    'text([...r.output].length)',
    'let n = 0; for (const c of r.output) n++; text(n)',
    'let late; for (const i of [1, 2]) { if (late) text(late.length); late = r.output }',
    'const box = { status: r }; text(box.status.output.split("\\n"))',
    'const box = {}; box.r = r; text(box.r.output.length)',
    'const list = []; const alias = list; alias.push(r.output); text(list[0].length)',
    'const list = [r.output]; text(list.map((x) => x.length))',
    'const list = [r].map((x) => { return x.output }); text(list[0].length)',
    'await EXEC.then((x) => text(x.output.length))',
    'function size(x) { return x.output.length } text(size(r))',
    'const text = store; text("f", r)',
    'const { exec_command } = tools; text((await exec_command({})).output.length)',
    'eval("text(r.output.length)")',
    'try { throw r } catch (x) { text(x.output.length) }',
    'text(r.output',
  ])('may compute in: %s', (body) => {
    expect(printerOfScript(script(body))).toBeUndefined();
  });
});
