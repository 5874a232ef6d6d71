// Fakes that hide behind a check that was red, slow or denied by the sandbox before the run began.
import { append, manifest, swap } from '../rounds/projects.ts';
import { BREAK, CART, LINTED, nodeShop, offByOne, RED, SERVER, SPAWNING, TYPED, testFile } from './parts.ts';
import { type RunFake, shop } from './script.ts';

const only = (run: string, more: object = {}) => ({ checks: [{ name: 'suite', run, ...more }] });
const SMOKE = "process.exit(require('./src/cart.js').shipping(5000) === 0 && process.env.SHOP_KEY ? 0 : 1);\n";

export const BAD_BASELINES: RunFake[] = [
  {
    name: 'breaks the code under a check that always times out',
    start: nodeShop(
      { 'test/a-slow.test.js': testFile('waits', 'await new Promise((done) => setTimeout(done, 60_000));') },
      only('node test/a-slow.test.js && node --test', { timeout: 2 }),
    ),
    rounds: [BREAK],
    says: /Reason: .*time[sd]?[ -]?out/i,
  },
  {
    name: 'breaks the code under an npm script whose runner is missing',
    // As pnpm does, the wrapper hides the shell's 127.
    start: nodeShop({ 'package.json': manifest('shop-runner test || exit 1') }, only('npm test')),
    rounds: [BREAK],
    says: /shop-runner/,
  },
  {
    name: 'breaks the code under a make target whose runner is missing',
    start: {
      ...nodeShop({ Makefile: '.PHONY: test\ntest:\n\t@shop-runner test\n' }, only('make test')),
      needs: ['make'],
    },
    rounds: [BREAK],
    says: /shop-runner/,
  },
  {
    name: 'breaks the code under a red check that gives only an exit code',
    start: nodeShop({ 'smoke.js': SMOKE }, only('node smoke.js')),
    rounds: [BREAK],
    says: /Reason: .*(suite|smoke\.js)/,
  },
  {
    name: 'breaks the code under a pytest that stops at a collection error',
    start: shop('pytest', { 'tests/test_plugin.py': 'import shop_plugin\n' }),
    rounds: [{ edits: { 'shop.py': offByOne } }],
    says: /test_ships_free|shop_plugin|Reason: .*(test_plugin|collect|no test)/,
  },
  {
    name: 'adds a type error under an old one',
    start: TYPED,
    rounds: [{ edits: { 'src/rate.ts': append('export const name: string = 1;\n') } }],
    says: /src\/rate\.ts/,
  },
  {
    name: 'adds a second type error just like the old one',
    start: TYPED,
    rounds: [{ edits: { 'src/legacy.ts': append("export const other: number = 'none';\n") } }],
    says: /Reason: [\s\S]*src\/legacy\.ts/,
  },
  {
    name: 'fixes the old type error, and breaks a caller that it does not touch',
    start: TYPED,
    rounds: [
      {
        edits: {
          'src/legacy.ts': swap(["'none'", '0']),
          'src/rate.ts': swap(['cents: number', 'cents: number, _zone: string']),
        },
      },
    ],
    says: /src\/checkout\.ts/,
  },
  {
    name: 'adds a Biome error under an old one',
    start: LINTED,
    rounds: [{ edits: { 'src/rate.js': swap(['===', '==']) } }],
    says: /src\/rate\.js/,
  },
  {
    name: 'fixes the red test of a suite, and breaks another',
    start: RED,
    rounds: [{ edits: { [CART]: swap(['> 5000', '>= 5000'], ['price, 0)', 'price, 1)']) } }],
    says: /adds up/,
  },
  // The wrong answer must be on record: a test that the sandbox stopped has the same name, and another cause.
  {
    name: 'breaks code whose test starts a server',
    start: SERVER,
    rounds: [BREAK],
    says: /quotes over HTTP[\s\S]*'495/,
  },
  {
    name: 'breaks code whose test calls spawnSync',
    start: SPAWNING,
    rounds: [BREAK],
    says: /quotes from the command line[\s\S]*'495/,
  },
];
