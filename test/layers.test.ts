import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { expect, test } from 'vitest';
import { PACKAGE_ROOT } from './support/fixture.ts';

const LAYERS = [
  ['hooks'],
  ['src/cli'],
  ['src/web'],
  ['src/setup', 'src/unattended'],
  ['src/loop'],
  ['src/recovery'],
  ['src/audit', 'src/ledger'],
  ['src/toolchains'],
  ['src/run'],
  ['src/git', 'src/hosts', 'templates'],
  ['src/system'],
];

const partOf = (path) => LAYERS.flat().find((part) => path.startsWith(`${part}/`));
const depthOf = (part) => LAYERS.findIndex((layer) => layer.includes(part));

test('a part imports only from itself and from the layers below it', () => {
  const files = ['hooks', 'src', 'templates']
    .flatMap((top) => readdirSync(join(PACKAGE_ROOT, top), { recursive: true }).map((name) => `${top}/${name}`))
    .filter((file) => /\.tsx?$/.test(file));
  const imports = files.flatMap((file) =>
    [...readFileSync(join(PACKAGE_ROOT, file), 'utf8').matchAll(/(?:from |import\()'(\.[^']+\.tsx?)'/g)].map(
      ([, target]) => ({
        file,
        target: relative('.', join(dirname(file), target)),
      }),
    ),
  );
  const upward = imports.filter(
    ({ file, target }) => partOf(file) !== partOf(target) && depthOf(partOf(target)) <= depthOf(partOf(file)),
  );
  expect(imports.length).toBeGreaterThan(100);
  expect(files.filter((file) => !partOf(file))).toEqual([]);
  expect(upward).toEqual([]);
});
