import { sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import { anyOf, clip, clipStart, indent, lines, plain } from '../../system/text.ts';
import type { TestCase } from '../../toolchains/formats/report.ts';
import { wordingOf } from '../../toolchains/lookup.ts';
import { titleOf } from './tests.ts';

const MAX_EVIDENCE = 800;
const MAX_LINE = 200;
const TESTS_SHOWN = 3;

const TAP_FRAMING = /^(TAP version|# Subtest:|1\.\.\d+$| +\.\.\.$)/;
const RULE = /^[\s|=_⎯-]*$/;
const NOISE = [TAP_FRAMING, RULE, ...wordingOf('noise')];

function withoutNoise(text: string, root: string): string[] {
  return plain(text)
    .replaceAll(`${pathToFileURL(root).href}/`, '')
    .replaceAll(root + sep, '')
    .split('\n')
    .map((line) => clip(line, MAX_LINE).trimEnd())
    .filter((line) => !NOISE.some((pattern) => pattern.test(line)));
}

/** What a failing test said: its first lines, and the first place in the project's own code. */
export function messageLines(message: string, root: string): string {
  const all = withoutNoise(message, root).map((line) => line.replace(/^\s{2,}/, ' '));
  const isFrame = (line: string) => /^\s*at \S/.test(line);
  const said = all.filter((line) => !isFrame(line));
  const kept = said.length > 10 ? [...said.slice(0, 7), '…', ...said.slice(-3)] : said;
  return lines(clip(kept.join('\n').trimStart(), 500), all.find(isFrame)?.trim());
}

/** The first failing tests, each with what it said. One message that several share is given once. */
export function testEvidence(failing: TestCase[]): string {
  const distinct = failing
    .filter(({ message }) => message)
    .slice(0, 50)
    .filter((test, index, all) => all.findIndex(({ message }) => message === test.message) === index)
    .slice(0, TESTS_SHOWN);
  const each = Math.floor(MAX_EVIDENCE / Math.max(1, distinct.length)) - 1;
  const shown = (test: TestCase) => `${clip(titleOf(test), 120)}\n${indent(test.message ?? '')}`;
  return lines(...distinct.map((test) => clip(shown(test), each)));
}

const NOT_FOUND = anyOf(/\b(ba|z|da)?sh: .*: (command )?not found|command not found/, ...wordingOf('missingProgram'));
const MISSING_PROGRAM = new RegExp(`^.*(${NOT_FOUND.source}).*`, 'im');

/** The line that says so. A launcher may turn the shell's exit code 127 into one of its own. */
export const missingProgram = (output: string): string | undefined => MISSING_PROGRAM.exec(output)?.[0];

/** For output that names no test: the first complaint, which tends to be the cause, and the end. */
export function outputEvidence(output: string, root: string): string {
  const all = withoutNoise(output, root);
  const text = (all.length > 0 ? all.join('\n') : plain(output)).trim();
  const first = all.findIndex((line) => /(error|exception|panic(ked)?|\bfail(ed|ure)?|^not ok)\b/i.test(line));
  const rest = all.slice(first).join('\n');
  if (first < 0 || rest.length <= MAX_EVIDENCE) return clipStart(text, MAX_EVIDENCE);
  return `${clip(rest, MAX_EVIDENCE * 0.6)}\n${clipStart(rest, MAX_EVIDENCE * 0.4 - 1)}`;
}
