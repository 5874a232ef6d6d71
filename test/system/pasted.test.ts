import { expect, test } from 'vitest';
import { parseContract } from '../../src/config/contract.ts';
import { parseToml } from '../../src/system/toml.ts';

test.each([
  ['```toml\nnetwork = true\n```\n', 'line 1: not valid TOML (it is in a Markdown fence'],
  ['# Why\rnetwork = true\r', 'line 1: not valid TOML (it ends its lines with CR alone'],
  ['# Why\r\nnetwork =\u00a0true\r\n', 'line 2: not valid TOML (it has a no-break space'],
  ['\ufeffmodel = “a”', 'line 1: not valid TOML (it has curly quotes'],
  ['model = "a\u00a0“b”"\r\nnetwork = True\r\n', 'line 2: not valid TOML (invalid value)'],
])('TOML such as %j is refused with its cause', (text, cause) => {
  expect(() => parseToml(text, 'lh.toml')).toThrow(`lh.toml, ${cause}`);
});

test.each([
  ['```yaml\nstep: S\naccept: a\n```\n', 'it is in a Markdown fence'],
  ['step:\u00a0S\naccept: a\n', 'it has a no-break space'],
])('a contract such as %j is refused with its cause', (text, cause) => {
  expect(() => parseContract(text)).toThrow(`line 1: not valid YAML (${cause}`);
});

test("a contract's prose keeps such characters, and its lines may end in CR", () => {
  expect(parseContract('step: “a”\u00a0b\raccept: c\r')).toMatchObject({ step: '“a”\u00a0b', accept: [{ text: 'c' }] });
});
