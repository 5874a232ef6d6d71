// Writes the parts of the reference that the code knows. `npm run docs` runs it, and a test holds the pages to it.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Argument, Command, Option } from 'commander';
import { createProgram } from '../src/cli/program.ts';
import { TOOLCHAINS } from '../src/toolchains/list.ts';

const FOLDER = join(import.meta.dirname, '../docs/reference');

const table = (heads: string[], rows: string[][]): string =>
  [heads, heads.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');

function meaningOf({ description, argChoices, defaultValue }: Option | Argument): string {
  const choices = argChoices ? `: ${argChoices.map((choice) => `\`${choice}\``).join(', ')}` : '';
  return `${description}${choices}${typeof defaultValue === 'number' ? ` (default: ${defaultValue})` : ''}`;
}

function sectionsOf(command: Command, above = ''): string[] {
  const name = `${above}${command.name()}`;
  const usage = command.registeredArguments.map((argument) => {
    const word = `${argument.name().toUpperCase()}${argument.variadic ? '…' : ''}`;
    return { word: argument.required ? word : `[${word}]`, argument };
  });
  const rows = [
    ...usage.map(({ word, argument }) => [`\`${word}\``, meaningOf(argument)]),
    ...command.options.map((option) => [`\`${option.flags}\``, meaningOf(option)]),
  ].filter(([, meaning]) => meaning);
  const description = command.description();
  return [
    `${above ? '###' : '##'} \`${[name, ...usage.map(({ word }) => word)].join(' ')}\``,
    `${description.charAt(0).toUpperCase()}${description.slice(1)}.`,
    ...(rows.length > 0 ? [table(['Argument', 'Meaning'], rows)] : []),
    ...command.commands.flatMap((inner) => sectionsOf(inner, `${name} `)),
  ];
}

async function commands(): Promise<string> {
  const program = await createProgram('');
  const visible = program.createHelp().visibleCommands(program);
  return visible.flatMap((command) => (command.name() === 'help' ? [] : sectionsOf(command))).join('\n\n');
}

function toolchains(): string {
  const has = (member: unknown) => (member ? 'yes' : '');
  const rows = TOOLCHAINS.filter(({ detect }) => detect).map(({ name, settings, syntax, language, packages }) => [
    name,
    ...[settings, syntax, language?.modules, packages].map(has),
  ]);
  return table(['Toolchain', 'Protected settings', 'Mutants', 'Part of a slow suite', 'The `install` tool'], rows);
}

/** Each page that has such a part, as it should be, by its path. */
export async function generatedPages(): Promise<Map<string, string>> {
  const parts = Object.entries({ commands: await commands(), toolchains: toolchains() });
  return new Map(
    parts.map(([name, text]) => {
      const path = join(FOLDER, `${name}.md`);
      const start = `<!-- generated: ${name} -->\n`;
      const [before, rest = ''] = readFileSync(path, 'utf8').split(start);
      return [path, `${before}${start}\n${text}\n\n${rest.slice(rest.indexOf('<!-- end -->'))}`];
    }),
  );
}

if (process.argv[1] === import.meta.filename) {
  for (const [path, text] of await generatedPages()) writeFileSync(path, text);
}
