import { posix } from 'node:path';
import { TOOLCHAINS } from '../../../toolchains/list.ts';
import { afterOptions, optionValues } from '../../../toolchains/settings/arguments.ts';
import type { Program } from '../../../toolchains/settings/declarations.ts';
import type { ProgramCall, Trace } from '../../../toolchains/settings/trace.ts';

const PROGRAMS = TOOLCHAINS.flatMap(({ settings }) => settings?.programs ?? []);

export const isTool = (program: string): boolean => PROGRAMS.some(({ name, configs }) => configs && name.test(program));

export const lintersAmong = (words: string[]): Program[] =>
  PROGRAMS.filter(({ name, lints }) => lints && words.some((word) => name.test(word)));

async function followLaunch(
  trace: Trace,
  { args, dir }: ProgramCall,
  { verb, valued }: NonNullable<Program['launches']>,
) {
  const words = afterOptions(args, valued);
  if (verb && words[0] !== verb) return;
  const rest = verb ? afterOptions(words.slice(1), valued) : words;
  const start = rest.findIndex((word) => !/^(\w+=|[\d.]+[smh]?$|--$)/.test(word));
  if (start < 0) return;
  for (const assignment of rest.slice(0, start)) await trace.call([assignment], dir);
  const folder = trace.files.locate(dir, optionValues(args, ['--directory', '--chdir'])[0] ?? '.') ?? dir;
  await trace.call(rest.slice(start), folder);
}

/** Notes all that one simple command, or one assignment, depends on. */
export async function followProgram(trace: Trace, [word = '', ...args]: string[], dir: string): Promise<void> {
  const [, variable, value = ''] = /^(\w+)=(.*)/s.exec(word) ?? [];
  if (variable) {
    const reader = PROGRAMS.find(({ optionsVariable }) => optionsVariable === variable);
    return reader?.follow?.(trace, { program: variable, args: value.split(/\s+/), dir });
  }
  if (/[/.]/.test(word)) await trace.run(word, dir);
  const call = { program: posix.basename(word).replace(/\.(exe|cmd)$|(?<=.)@.*/, ''), args, dir };
  for (const program of PROGRAMS) {
    if (!program.name.test(call.program) || program.when?.test(args.join(' ')) === false) continue;
    await trace.configure(program, dir, args);
    if (program.launches) await followLaunch(trace, call, program.launches);
    await program.follow?.(trace, call);
  }
}
