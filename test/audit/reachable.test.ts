// Which test files a round of a slow suite may leave out.
import { describe, expect, test } from 'vitest';
import { outOfReach } from '../../src/audit/judge/reachable.ts';

function leftOut(files, changed) {
  const tests = Object.keys(files).filter((path) => /\.test\.|test_/.test(path));
  return outOfReach({ paths: Object.keys(files), read: (path) => files[path] }, tests, [changed].flat());
}

describe('in JavaScript', () => {
  const SHOP = {
    'package.json': '{"name": "shop", "devDependencies": {"vitest": "4"}}',
    'README.md': '',
    'src/cart.ts': "import { tax } from './tax.js';",
    'src/tax.ts': '',
    'src/mail/index.ts': "import os from 'node:os';",
    'test/cart.test.ts': "import { test } from 'vitest'; import '../src/cart';",
    'test/mail.test.ts': "import { test } from 'vitest'; import '../src/mail';",
  };
  const MAIL = ['test/mail.test.ts'];
  const mailer = (text) => ({ 'src/mail/index.ts': text });

  test.each([
    ['a module that it imports in no way', {}, 'src/tax.ts'],
    ['another test', {}, 'test/cart.test.ts'],
    ['prose that no code names', {}, ['src/tax.ts', 'README.md']],
    ['a module beside a set-up file that does not load it', { 'test/setup.ts': "import 'vitest';" }, 'src/tax.ts'],
  ])('a test is left out for %s', (_, more, changed) => {
    expect(leftOut({ ...SHOP, ...more }, changed)).toEqual(MAIL);
  });

  test.each([
    ['through an alias', mailer("export * from '@/tax';")],
    ['by require', mailer("require('../cart.ts')")],
    ["by its own package's name", mailer("import shop from 'shop';")],
    ['as a path that it reads', mailer("read(new URL('../tax.ts', import.meta.url))")],
    ['by a computed name', mailer('await import(name)')],
    ['by a template', mailer('await import(`./$' + '{name}.ts`)')],
    ['from a listing', mailer("import autoload from '@fastify/autoload';")],
    ["in a build's output", mailer("import '../../dist/tax.js';")],
    ['by a name that is no known package', mailer("import 'virtual:routes';")],
    ['in a child process', { 'test/mail.test.ts': "import '../src/mail'; import 'node:child_process';" }],
    ['from outside', { 'test/mail.test.ts': "fetch('http://localhost:3000')" }],
    ['through a helper that the runner loads', { 'test/common.ts': "import '../src/cart';" }],
    ['through a set-up file', { 'vitest.setup.ts': "import './src/cart';" }],
    ['through a component that cannot be read', { ...mailer("import './Mail.vue';"), 'src/mail/Mail.vue': '' }],
  ])('a test runs if it may reach the change %s', (_, more) => {
    expect(leftOut({ ...SHOP, ...more }, 'src/tax.ts')).toEqual([]);
  });

  test.each([
    ['a manifest', {}, 'package.json'],
    ['data', { 'src/rates.json': '' }, 'src/rates.json'],
    ['code that no test imports', { 'src/main.ts': '' }, 'src/main.ts'],
    ['a helper', { 'test/helper.ts': '' }, 'test/helper.ts'],
    ['prose that code names', mailer("read('README.md')"), 'README.md'],
  ])('all run after a change to %s', (_, more, changed) => {
    expect(leftOut({ ...SHOP, ...more }, ['src/tax.ts', changed])).toEqual([]);
  });
});

describe('in Python', () => {
  const SHOP = {
    'src/shop/__init__.py': '',
    'src/shop/cart.py': 'from .tax import rate\n',
    'src/shop/tax.py': '',
    'src/shop/mail.py': 'import os, json\n',
    'tests/conftest.py': 'import pytest\n',
    'tests/test_cart.py': 'from shop.cart import total\n',
    'tests/test_mail.py': 'from shop import mail\n',
  };

  test('a test is left out for a module that it imports in no way', () => {
    expect(leftOut(SHOP, 'src/shop/tax.py')).toEqual(['tests/test_mail.py']);
  });

  test.each([
    ['through its package', { 'src/shop/__init__.py': 'from . import cart\n' }],
    ['in a list of several lines', { 'src/shop/mail.py': 'from shop import (\n  x,  # one\n  tax as t,\n)\n' }],
    ['within a function', { 'src/shop/mail.py': 'def send():\n  import json, shop.tax as t\n' }],
    ['by a name that it patches', { 'tests/test_mail.py': 'from shop import mail\npatch("shop.tax.rate")\n' }],
    ['through a fixture', { 'tests/conftest.py': 'from shop.cart import total\n' }],
    ['through Django', { 'src/shop/mail.py': 'from django.urls import reverse\n' }],
    ['in a child process', { 'tests/test_mail.py': 'from shop import mail\nimport subprocess\n' }],
  ])('a test runs if it may reach the change %s', (_, more) => {
    expect(leftOut({ ...SHOP, ...more }, 'src/shop/tax.py')).toEqual([]);
  });
});
