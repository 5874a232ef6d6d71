// How the kit's files pass a project's formatters and linters, which can be set to want any layout.
import { join } from 'node:path';
import { CLAUDE_LAYOUT } from '../hosts/layout.ts';
import type { Project } from '../project/project.ts';
import { attempt } from '../system/errors.ts';
import { readText } from '../system/files.ts';
import { indentOf, type Style, styleOf } from './json-text.ts';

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
  ...['package.json', 'composer.json', CLAUDE_LAYOUT.settings],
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
export function projectStyle(project: Project): Style {
  const style = styleOf(textsOf(project, SAMPLES).find(indentOf) ?? '');
  const width = WIDTH.exec(textsOf(project, CONFIGS).join('\n'))?.[1];
  return width ? { ...style, width: Number(width) } : style;
}

/** Biome reads front matter as Markdown, and wants a blank line after its first rule. Prettier wants none. */
export function withFrontMatterStyle(project: Project, text: string): string {
  const hasPrettier = textsOf(project, ['package.json']).some((manifest) => manifest.includes('"prettier"'));
  return textsOf(project, BIOME).length > 0 && !hasPrettier ? text.replace(/^---\n/, '---\n\n') : text;
}
