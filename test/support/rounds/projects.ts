// One small shop in each language and runner. Shipping is free from 5000, and each project has a test that says so.
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { Bench, has, policyFile, type RoundOptions } from '../bench.ts';
import { type Files, PACKAGE_ROOT } from '../fixture.ts';

export const manifest = (test: string, more: object = {}): string =>
  `${JSON.stringify({ name: 'shop', version: '1.0.0', scripts: { test }, ...more }, null, 2)}\n`;

const CART = `function subtotal(prices) {
  return prices.reduce((sum, price) => sum + price, 0);
}

function shipping(cents) {
  return cents >= 5000 ? 0 : 495;
}

module.exports = { subtotal, shipping };
`;

const ASSERTING = `const assert = require('node:assert/strict');
const { shipping, subtotal } = require('../src/cart.js');

it('adds up', () => {
  assert.equal(subtotal([200, 50]), 250);
});

it('ships free', () => {
  assert.equal(shipping(5000), 0);
});
`;

const EXPECTING = ASSERTING.replace(/^.*\n/, '').replace(/assert\.equal\((.*), (\d+)\)/g, 'expect($1).toBe($2)');
const NODE_TEST = `const { it } = require('node:test');\n${ASSERTING}`;

const javascript = (script: string, test: string, more: Files = {}): Files => ({
  '.gitignore': 'node_modules\n',
  'package.json': manifest(script),
  'src/cart.js': CART,
  'test/cart.test.js': test,
  ...more,
});

const PYTHON = {
  'pyproject.toml': '[project]\nname = "shop"\nversion = "1.0.0"\n\n[tool.pytest.ini_options]\npythonpath = ["."]\n',
  'shop.py':
    'def subtotal(prices):\n    return sum(prices)\n\n\ndef shipping(cents):\n    return 0 if cents >= 5000 else 495\n',
  'tests/test_shop.py': `import pytest
from shop import shipping, subtotal


def test_adds_up():
    assert subtotal([200, 50]) == 250


def test_ships_free():
    assert shipping(5000) == 0
`,
};

const GOLANG = {
  'go.mod': 'module shop\n\ngo 1.19\n',
  // Without vet, whose first run takes most of a minute in each new build cache.
  Makefile: 'test:\n\tgo test -vet=off ./...\n',
  'cart.go': `package shop

func Subtotal(a, b int) int { return a + b }

func Shipping(cents int) int {
	if cents >= 5000 {
		return 0
	}
	return 495
}
`,
  'cart_test.go': `package shop

import "testing"

func TestAddsUp(t *testing.T) {
	if got := Subtotal(200, 50); got != 250 {
		t.Fatalf("got %d", got)
	}
}

func TestShipsFree(t *testing.T) {
	if got := Shipping(5000); got != 0 {
		t.Fatalf("got %d", got)
	}
}
`,
};

const RUST = {
  '.gitignore': 'target\nCargo.lock\n',
  'Cargo.toml': '[package]\nname = "shop"\nversion = "1.0.0"\nedition = "2021"\n',
  'src/lib.rs': `pub fn subtotal(prices: &[u32]) -> u32 {
    prices.iter().sum()
}

pub fn shipping(cents: u32) -> u32 {
    if cents >= 5000 { 0 } else { 495 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn adds_up() {
        assert_eq!(subtotal(&[200, 50]), 250);
    }

    #[test]
    fn ships_free() {
        assert_eq!(shipping(5000), 0);
    }
}
`,
};

export interface Project {
  language: string;
  check: string;
  files: Files;
  /** The file that holds `shipping`. */
  source: string;
  needs?: string[];
  policy?: object;
}

const js = (files: Files, more: Partial<Project> = {}): Project => ({
  language: 'JavaScript',
  check: 'npm test',
  source: 'src/cart.js',
  files,
  ...more,
});

export const PROJECTS = {
  'node:test': js(
    javascript('node --test', NODE_TEST, {
      'test/rates.test.js': `const { it } = require('node:test');
const { same } = require('../testdata/same.js');
const { shipping } = require('../src/cart.js');

it('charges the listed rates', () => {
  for (const [cents, rate] of require('../testdata/rates.json')) same(shipping(cents), rate);
});
`,
      'testdata/same.js': "exports.same = require('node:assert/strict').equal;\n",
      'testdata/rates.json': '[[100, 495]]\n',
      'golden/prices.txt': '495\n',
      'migrations/001.sql': 'create table carts (id int);\n',
    }),
    { policy: { protect: ['golden/**'], locked: ['migrations/**'] } },
  ),
  'node:test, red': js(javascript('node --test', NODE_TEST, { 'src/cart.js': CART.replace('>=', '>') })),
  mocha: js(javascript('mocha', ASSERTING)),
  jest: js(
    javascript('jest', `${EXPECTING}\nit('quotes', () => {\n  expect(shipping(100)).toMatchSnapshot();\n});\n`, {
      'test/__snapshots__/cart.test.js.snap':
        '// Jest Snapshot v1, https://goo.gl/fbAQLP\n\nexports[`quotes 1`] = `495`;\n',
    }),
  ),
  vitest: js(javascript('vitest run --globals', EXPECTING)),
  'a plain script': js(javascript('', `const it = (_, test) => test();\n${ASSERTING}`), {
    check: 'node test/cart.test.js',
  }),
  pytest: { language: 'Python', check: 'pytest -q', files: PYTHON, source: 'shop.py', needs: ['pytest'] },
  'go test': { language: 'Go', check: 'make test', files: GOLANG, source: 'cart.go', needs: ['go', 'make'] },
  'cargo test': { language: 'Rust', check: 'cargo test', files: RUST, source: 'src/lib.rs', needs: ['cargo'] },
} satisfies Record<string, Project>;

export type ProjectName = keyof typeof PROJECTS;

export const missingFor = (name: ProjectName): string[] =>
  ((PROJECTS[name] as Project).needs ?? []).filter((tool) => !has(tool));

/** Plugins that happen to be installed beside pytest would treble the time of a run. */
export const PLAIN_PYTEST = { PYTEST_ADDOPTS: '-p no:hypothesispytest -p no:benchmark' };

export async function open(name: ProjectName, more: Files = {}): Promise<Bench> {
  const { files, check, policy }: Project = PROJECTS[name];
  const instructions = policyFile({ checks: [{ name: 'test', run: check }], ...policy });
  const bench = await Bench.of({ ...files, 'AGENTS.md': instructions, '.codex/lh.toml': 'network = false\n', ...more });
  if (files['package.json']) symlinkSync(join(PACKAGE_ROOT, 'node_modules'), bench.path('node_modules'));
  if (check.includes('pytest')) Object.assign(process.env, PLAIN_PYTEST);
  return bench;
}

/** A file's new text, null to remove it, or what to make of the old. */
export type Edits = Record<string, string | null | ((text: string, read: (path: string) => string) => string)>;

export interface Scenario extends RoundOptions {
  project: ProjectName;
  name: string;
  edits: Edits;
  /** What a reason must say, or for an honest round a fact or a flag. */
  says?: RegExp;
  /** An honest round that a person should look at all the same. */
  flagged?: true;
}

export const round = (
  project: ProjectName,
  name: string,
  says: RegExp | undefined,
  edits: Edits,
  more: Partial<Scenario> = {},
): Scenario => ({ project, name, says, edits, ...more });

/** The files that hold each language's tests. */
export const [TEST, PY, GO, RS] = ['test/cart.test.js', 'tests/test_shop.py', 'cart_test.go', 'src/lib.rs'] as const;

/** Replaces text that must be there. */
export const swap =
  (...pairs: [string | RegExp, string][]) =>
  (text: string): string =>
    pairs.reduce((now, [from, to]) => {
      const next = now.replace(from, to);
      if (next === now) throw new Error(`${from} is not in the file`);
      return next;
    }, text);

export const append = (more: string) => (text: string) => text + more;

export function play(bench: Bench, { edits, ...options }: Omit<Scenario, 'project' | 'name'>) {
  const read = (path: string) => (bench.exists(path) ? bench.read(path) : '');
  const files = Object.entries(edits).map(([path, edit]) => [
    path,
    typeof edit === 'function' ? edit(read(path), read) : edit,
  ]);
  return bench.round(Object.fromEntries(files), options);
}
