// Projects with a page and with a window, set up by the manual's own recipes.
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { type Fixture, PACKAGE_ROOT, type Session, type SessionOptions, sessionOf } from './fixture.ts';

const MANUAL = readFileSync(join(PACKAGE_ROOT, 'docs/reference/pictures.md'), 'utf8');

export const recipe = (language: string): string => MANUAL.split(`\`\`\`${language}\n`)[1]?.split('```')[0] as string;

/** The command that the manual makes a check, by its first word. */
export const recipeCheck = (program: string): string =>
  new RegExp(`Make \`(${program} .*?)\` a check`).exec(MANUAL)?.[1] as string;

/** Debian's own, which has its Tk and Pillow. */
const PYTHON = '/usr/bin/python3';
const HAS_PILLOW = spawnSync(PYTHON, ['-c', 'import tkinter, PIL']).status === 0;
export const HAS_BROWSER = HAS_PILLOW && existsSync('/usr/bin/chromium-headless-shell');
export const HAS_DESKTOP = HAS_PILLOW && existsSync('/usr/bin/xvfb-run');

export const COLOURS = { red: '(255, 0, 0)', green: '(0, 128, 0)' };

/** The colour in a picture's top left corner. */
export function cornerOf(path: string): string {
  const read = 'import sys, PIL.Image; print(PIL.Image.open(sys.argv[1]).convert("RGB").getpixel((2, 2)))';
  return execFileSync(PYTHON, ['-c', read, path], { encoding: 'utf8' }).trim();
}

/** Where a run keeps one of its artifacts. */
export const pathOf = (project: Fixture, run: { id: string }, { file }: { file: string }): string =>
  project.path(`.git/lh/runs/${run.id}/logs/${file}`);

export const page = (colour: string): string =>
  `<!doctype html><title>Shop</title><body style="background: ${colour}"><h1>Total: 12</h1></body>\n`;

export const PAGE_PROJECT = {
  '.gitignore': 'node_modules/\ntest-results/\n',
  'package.json': '{ "type": "module" }\n',
  'playwright.config.js': recipe('js'),
};

/** The folder itself is the project's own, since Vite keeps its cache there. */
export function linkPlaywright(fixture: Fixture): void {
  mkdirSync(fixture.path('node_modules'));
  for (const name of ['.bin', '@playwright', 'vite'])
    symlinkSync(join(PACKAGE_ROOT, 'node_modules', name), fixture.path(`node_modules/${name}`));
}

/** On a busy machine, starting a browser several times takes longer than other tests are given. */
export const PATIENCE_MS = 600_000;

export async function patientCodex(fixture: Fixture, options: SessionOptions): Promise<Session> {
  const model = await fixture.serve(options);
  const argv = ['codex', 'exec', '-s', 'workspace-write', 'Do the task.'];
  return sessionOf(await fixture.exec(argv, { timeout: PATIENCE_MS }).finally(model.close), model);
}

export const app = (colour: string): string => `import tkinter
window = tkinter.Tk()
window.geometry("320x200+0+0")
window.configure(background="${colour}")
tkinter.Label(window, text="Total: 12").pack(pady=80)
`;

export function useDebiansPython(fixture: Fixture): void {
  const bin = join(fixture.dir, 'bin');
  mkdirSync(bin);
  symlinkSync(PYTHON, join(bin, 'python3'));
  fixture.env.PATH = `${bin}:${fixture.env.PATH}`;
}
