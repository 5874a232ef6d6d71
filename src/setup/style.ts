// How the kit's files pass a project's formatters and linters, which can be set to want any layout.
import { join } from 'node:path';
import type { Project } from '../project/project.ts';
import { attempt } from '../system/errors.ts';
import { readText } from '../system/files.ts';
import { isTable } from '../system/table.ts';

/** How a file is laid out, for what is added to it. */
export interface Style {
  indent: string;
  newline: string;
  /** The columns that a line may take. */
  width: number;
}

const indentOf = (text: string): string | undefined => /^[ \t]+(?=")/m.exec(text)?.[0];

/** `usual` stands in for what the text does not show. */
export const styleOf = (text: string, usual: Style = { indent: '  ', newline: '\n', width: 80 }): Style => ({
  ...usual,
  indent: indentOf(text) ?? usual.indent,
  newline: text.includes('\r\n') ? '\r\n' : text.includes('\n') ? '\n' : usual.newline,
});

export const UNCHECKED = {
  /** For the tools that look into the next code block of a Markdown file. */
  codeBlock: '<!-- biome-ignore format: . -->\n<!-- eslint-skip -->\n',
  /** Prettier, the formatters that follow it, and markdownlint pass over the Markdown from `start` to `end`. */
  start: '<!-- markdownlint-disable -->\n<!-- prettier-ignore-start -->\n',
  end: '<!-- prettier-ignore-end -->\n<!-- markdownlint-restore -->\n',
};

const BIOME = ['biome.json', 'biome.jsonc'];

/** A manifest comes last, since a formatter is often told to leave it as its package manager writes it. */
const SAMPLES = [
  ...[...BIOME, 'deno.json', '.prettierrc.json', '.prettierrc', 'tsconfig.json', 'jsconfig.json'],
  ...['package.json', 'composer.json'],
];

const CONFIGS = [
  ...['', '.json', '.yaml', '.yml', '.js', '.cjs', '.mjs'].map((ending) => `.prettierrc${ending}`),
  ...['js', 'cjs', 'mjs', 'ts'].map((ending) => `prettier.config.${ending}`),
  ...[...BIOME, '.oxfmtrc.json', 'package.json', '.editorconfig'],
];
const WIDTH = /\b(?:printWidth|lineWidth|max_line_length)\W+(\d+)/;

function textsOf({ root, repo }: Project, names: string[]): string[] {
  const read = (path: string) => attempt(() => readText(path, 1024 * 1024)) ?? [];
  return [root, repo.root].flatMap((dir) => names.flatMap((name) => read(join(dir, name))));
}

/** JSON has no comments to hold a directive, so a new file is laid out like those that the project has. */
export function projectStyle(project: Project, ...moreSamples: string[]): Style {
  const style = styleOf(textsOf(project, [...SAMPLES, ...moreSamples]).find(indentOf) ?? '');
  const width = WIDTH.exec(textsOf(project, CONFIGS).join('\n'))?.[1];
  return width ? { ...style, width: Number(width) } : style;
}

/** As Prettier would print it after `lead`, since a project's own checks may read this file. */
export function formatJson(lead: string, value: unknown, margin: string, style: Style): string {
  if (!Array.isArray(value) && !isTable(value)) return lead + JSON.stringify(value);
  if (Array.isArray(value) && value.every((item) => typeof item === 'string')) {
    const line = `${lead}[${value.map((item) => JSON.stringify(item)).join(', ')}]`;
    if (margin.length + line.length < style.width) return line;
  }
  const [open, close] = Array.isArray(value) ? '[]' : '{}';
  const inner = margin + style.indent;
  const rows = rowsOf(value).map(([key, item]) => style.newline + inner + formatJson(key, item, inner, style));
  return `${lead}${open}${rows.join(',')}${style.newline}${margin}${close}`;
}

/** Each value, with the text that comes before it. */
export const rowsOf = (members: object): [string, unknown][] =>
  Object.entries(members).map(([key, value]) => [Array.isArray(members) ? '' : `${JSON.stringify(key)}: `, value]);

/** Biome reads front matter as Markdown, and wants a blank line after its first rule. Prettier wants none. */
export function withFrontMatterStyle(project: Project, text: string): string {
  const hasPrettier = textsOf(project, ['package.json']).some((manifest) => manifest.includes('"prettier"'));
  return textsOf(project, BIOME).length > 0 && !hasPrettier ? text.replace(/^---\n/, '---\n\n') : text;
}
