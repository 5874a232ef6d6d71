import { execa } from 'execa';
import { awake } from '../../system/clock.ts';
import { InputError } from '../../system/errors.ts';
import { clip, oneLine } from '../../system/text.ts';
import { codexProgram } from './binary.ts';

/** The version that the tests run on. */
const MIN_CODEX_VERSION = '0.177.3';

const INSTALL = '`npm install -g @openai/codex`';

export function isOlder(version: string, than: string): boolean {
  return version.localeCompare(than, 'en', { numeric: true }) < 0;
}

/** The version of the `codex` on the PATH, if the kit can work with it. */
export async function requireCodex(): Promise<string> {
  const cancelSignal = awake.limit(30_000);
  const result = await execa(codexProgram(), ['--version'], { reject: false, cancelSignal, stdin: 'ignore' });
  if (result.code === 'ENOENT') {
    throw new InputError(`Codex CLI was not found on the PATH. Install it with ${INSTALL}.`);
  }
  const version = result.failed ? undefined : /\d+\.\d+\.\d+/.exec(result.stdout)?.[0];
  if (!version) {
    const said = clip(oneLine(result.stderr || result.stdout || result.shortMessage || 'nothing'), 300);
    throw new InputError(`\`codex --version\` gave no version. It said: ${said}. Install Codex CLI with ${INSTALL}.`);
  }
  if (isOlder(version, MIN_CODEX_VERSION)) {
    throw new InputError(`Codex ${version} is too old: the kit needs ${MIN_CODEX_VERSION}. Upgrade with ${INSTALL}.`);
  }
  return version;
}
