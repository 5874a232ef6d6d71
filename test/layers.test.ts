import { readdirSync, readFileSync } from 'node:fs';
import { join, posix, sep } from 'node:path';
import { expect, test } from 'vitest';

const ROOT = join(import.meta.dirname, '..');

const LAYERS = [
  ['hooks'],
  ['src/cli'],
  ['src/web'],
  ['src/setup', 'src/runner'],
  ['src/pull-request'],
  ['src/loop'],
  ['src/recovery'],
  ['src/audit', 'src/ledger'],
  ['src/workspace'],
  ['src/toolchains'],
  ['src/lessons'],
  ['src/project'],
  ['src/report'],
  ['src/journal'],
  ['src/config'],
  ['src/plan'],
  ['src/git', 'src/hosts', 'templates'],
  ['src/system'],
];

const partOf = (path) => LAYERS.flat().find((part) => path.startsWith(`${part}/`));
const depthOf = (part) => LAYERS.findIndex((layer) => layer.includes(part));

const files = ['hooks', 'src', 'templates']
  .flatMap((top) =>
    readdirSync(join(ROOT, top), { recursive: true }).map((name) => `${top}/${name.replaceAll(sep, '/')}`),
  )
  .filter((file) => /\.tsx?$/.test(file));

const imports = files.flatMap((file) =>
  [...readFileSync(join(ROOT, file), 'utf8').matchAll(/(import type [^;]*)?(?:from |import\()'([^']+)'/g)].map(
    ([, isType, name]) => ({
      file,
      isType,
      target: name.startsWith('.') ? posix.join(posix.dirname(file), name) : name,
    }),
  ),
);

const importsOf = (pattern) => {
  const found = imports.filter(({ file }) => pattern.test(file));
  expect(found.length).toBeGreaterThan(10);
  return found;
};

test('a part imports only from itself and from the layers below it', () => {
  const upward = importsOf(/^/).filter(
    ({ file, target }) =>
      partOf(target) && partOf(file) !== partOf(target) && depthOf(partOf(target)) <= depthOf(partOf(file)),
  );
  expect(files.filter((file) => !partOf(file))).toEqual([]);
  expect(upward).toEqual([]);
});

test('the round and its decisions know no host', () => {
  const ofHost = ({ target }) => /^src\/hosts\/(\w+\/|host\.ts)|^src\/loop\/session\/(?!session\.ts)/.test(target);
  expect(importsOf(/^src\/loop\/(decide\/|[^/]+$)/).filter(ofHost)).toEqual([]);
});

test('decisions and judgements touch no file, process or repository', () => {
  const acts = /^node:(fs|child_process)|^execa$|^src\/(git|audit\/execute)\/|^src\/system\/(files|lock|supervised)/;
  const pure = importsOf(/^src\/(loop\/decide|audit\/judge)\//);
  expect(pure.filter(({ target, isType }) => !isType && acts.test(target))).toEqual([]);
});
