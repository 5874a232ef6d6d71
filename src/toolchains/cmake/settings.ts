import type { CheckConfig } from '../settings/declarations.ts';
import type { Parts } from '../settings/parts.ts';
import type { Follower } from '../settings/trace.ts';

const COMMENT = /("(?:\\[\s\S]|[^"\\])*")|#\[\[[\s\S]*?\]\]|#.*/g;
const CALL = /^[ \t]*(\w+)\s*\(((?:"(?:\\[\s\S]|[^"\\])*"|[^")])*)\)/gm;
const DECLARES_TESTS =
  /^(add_test\(|enable_testing\(|include\(CTest\)|\w+_(discover|add)_tests\(|add_subdirectory\(.*test|option\(\w*TEST)/i;
const DECIDES_VERDICT = /\b(WILL_FAIL|DISABLED|SKIP_RETURN_CODE|(PASS|FAIL|SKIP)_REGULAR_EXPRESSION)\b/;

/** Each test may come but not go. The properties that decide its verdict are part of it, so only a new test may bring any. */
function testParts(text: string): Parts {
  const calls = [...text.replace(COMMENT, '$1').matchAll(CALL)].map(([, command = '', given = '']) => {
    const words = given.trim().split(/\s+/);
    return { words, text: `${command.toLowerCase()}(${words.join(' ')})` };
  });
  const verdicts = calls.filter(
    (call) => /^set_(tests_properties\(|property\(TEST )/.test(call.text) && DECIDES_VERDICT.test(call.text),
  );
  const parts: Parts = Object.fromEntries(verdicts.map((call) => [call.text, 'set']));
  for (const { words, text: call } of calls.filter((one) => DECLARES_TESTS.test(one.text))) {
    const name = call.startsWith('add_test') ? words[words[0] === 'NAME' ? 1 : 0] : undefined;
    const own = verdicts.filter((verdict) => name && verdict.words.includes(name));
    for (const verdict of own) delete parts[verdict.text];
    parts[[call, ...own.map((verdict) => verdict.text.replace(/^.*? PROPERT(Y|IES) |\)$/g, ''))].join(' ')] = true;
  }
  return parts;
}

/** CTest runs in a build folder, which says nothing of where the sources are. */
const followCtest: Follower = (trace) => {
  for (const path of trace.files.changed.keys()) {
    if (/(^|\/)CMakeLists\.txt$|\.cmake$/.test(path)) trace.watch({ path, parts: testParts });
  }
};

export const settings: CheckConfig = {
  programs: [
    {
      name: /^ctest$/,
      configs: [
        { name: /^CMake(User)?Presets\.json$/, keys: /^testPresets\./ },
        { name: /^CTestCustom\.(cmake|ctest)/ },
      ],
      follow: followCtest,
    },
    { name: /^(cmake|ninja)$/, when: /(^| )(test|check)( |$)/, follow: followCtest },
  ],
  testCommand: /\bctest\b/,
};
