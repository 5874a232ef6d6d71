import { describe, expect, test } from 'vitest';
import { passageParts } from '../../../src/audit/stages/protection/passages.ts';
import { differingParts } from '../../../src/toolchains/settings/parts.ts';

function changesTo(path, rules, before) {
  const parts = (text) => passageParts(text, path, { name: /./, ...rules });
  return (from, to) => {
    const after = before.replace(from, to);
    expect(after).not.toBe(before);
    return differingParts(parts(before), parts(after));
  };
}

describe('a passage that is kept', () => {
  const ADD = 'add_test(NAME sum COMMAND sum "a )" $(FLAGS))';
  const change = changesTo('CMakeLists.txt', { kept: /\badd_test\s*\(/i }, `project(a)\n${ADD}\n`);
  const lost = ['add_test(NAME sum COMMAND sum "a )" $(FLAGS))'];

  test.each([
    ['dropped', ADD, ''],
    ['commented out', 'add_test', '# add_test'],
    ['put in a block comment', ADD, `#[[\n${ADD}\n]]`],
    ['put in a string', ADD, `message('${ADD}')`],
    ['changed after a bracket in a string', 'FLAGS', 'NONE'],
  ])('is missed when it is %s', (_, from, to) => expect(change(from, to)).toEqual(lost));

  test.each([
    ['joined by another', 'project(a)', 'project(b)\nadd_test(NAME b COMMAND b)'],
    ['laid out anew', '(NAME sum ', ' (\n  NAME sum # Adds.\n  '],
  ])('may be %s', (_, from, to) => expect(change(from, to)).toEqual([]));

  test('may come in a file that is new', () => {
    expect(differingParts({}, passageParts(ADD, 'CMakeLists.txt', { name: /./, kept: /add_test\(/ }))).toEqual([]);
  });
});

describe('a passage that is fixed', () => {
  const gradle = changesTo(
    'build.gradle',
    { fixed: /^test\s*\{/ },
    "test {\n  filter { include '**/*Test*' }\n}\nx = 1\n",
  );

  test('may be neither changed nor added', () => {
    expect(gradle('}\n}', '}\n  ignoreFailures = true\n}')).toHaveLength(2);
    expect(gradle('x = 1', 'test { enabled = false }')).toEqual(['test{enabled=false}']);
  });

  test('may have other quotes and comments, and other code beside it', () => {
    expect(gradle(/'(.*)' \}([\s\S]*)1/, '"$1" /* All. */ }$2 2')).toEqual([]);
  });

  test('is not seen in a comment of an XML file, where an apostrophe opens no string', () => {
    const pom = changesTo('pom.xml', { fixed: /<skipTests>.*?<\/skipTests>/ }, "<a>Ann's HERE Bob's</a>");
    expect(pom('HERE', '<!-- <skipTests>true</skipTests> -->')).toEqual([]);
    expect(pom('HERE', '<skipTests>true</skipTests>')).toEqual(['<skipTests>true</skipTests>']);
  });
});
