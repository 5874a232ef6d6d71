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

const importsIn = new Map(files.map((name) => [name, imports.filter(({ file }) => file === name)]));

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

/** The first chain of imports from `file` to a module that `isGoal` picks, if there is one. */
function chainFrom(file, isGoal, follows, seen = new Set()) {
  for (const next of (importsIn.get(file) ?? []).filter(follows)) {
    if (isGoal(next.target)) return [file, next.target];
    const rest = !seen.has(next.target) && chainFrom(next.target, isGoal, follows, seen.add(next.target));
    if (rest) return [file, ...rest];
  }
  return undefined;
}

const acts = (target) => /^node:(fs|child_process|net|os)|^execa$/.test(target);

function impureIn(pattern, stopsAt) {
  const follows = ({ isType, target }) => !isType && target !== stopsAt;
  const pure = new Set(importsOf(pattern).map(({ file }) => file));
  return [...pure].map((file) => chainFrom(file, acts, follows)?.join(' > ')).filter(Boolean);
}

test('the decisions, the fold and the report reach no file, process or repository through any chain of imports', () => {
  expect(impureIn(/^src\/(loop\/decide|journal\/fold|report\/(run|round|audit|json)\.ts)/)).toEqual([]);
  expect(impureIn(/^src\/loop\//)).toContainEqual(expect.stringMatching(/^src\/loop\/round\.ts > .+ > .+ > node:/));
});

test("nor do the audit's judgements, which get only patterns and readers of text from the toolchains", () => {
  expect(impureIn(/^src\/audit\/judge\//, 'src/toolchains/lookup.ts')).toEqual([]);
});

test('no file imports itself through others, not even for a type', () => {
  const circleAt = (file) =>
    chainFrom(
      file,
      (target) => target === file,
      ({ target }) => partOf(target) === partOf(file),
    );
  expect(files.map((file) => circleAt(file)?.join(' > ')).filter(Boolean)).toEqual([]);
});

test("only a host's own folders compare a host's name", () => {
  const compares = /([=!]==|case) '(codex|claude)'|'(codex|claude)' [=!]==/;
  const outside = files.filter((file) => !/^src\/(hosts|setup\/(codex|claude))\//.test(file));
  expect(outside.filter((file) => compares.test(readFileSync(join(ROOT, file), 'utf8')))).toEqual([]);
});
