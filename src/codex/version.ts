import { execa } from 'execa';
import { InputError } from '../system/errors.ts';

/** The version that the tests run on. */
export const MIN_CODEX_VERSION = '0.177.3';

const INSTALL = '`npm install -g @openai/codex`';

/** The version of the `codex` on the PATH, if the kit can work with it. */
export async function requireCodex(): Promise<string> {
  const { stdout = '', failed } = await execa('codex', ['--version'], { reject: false, timeout: 30_000 });
  const version = stdout.match(/\d+\.\d+\.\d+/)?.[0];
  if (failed || !version) throw new InputError(`Codex CLI was not found on the PATH. Install it with ${INSTALL}.`);
  if (version.localeCompare(MIN_CODEX_VERSION, 'en', { numeric: true }) < 0) {
    throw new InputError(`Codex ${version} is too old: the kit needs ${MIN_CODEX_VERSION}. Upgrade with ${INSTALL}.`);
  }
  return version;
}
