import { execa } from 'execa';
import { awake } from '../../system/clock.ts';
import { InputError } from '../../system/errors.ts';
import { findProgram } from '../../system/search-path.ts';
import { clip, oneLine } from '../../system/text.ts';
import { isOlder } from '../codex/version.ts';

/** The version that the tests run on. */
const MIN_VERSION = '2.1.358';

const INSTALL = '`npm install -g @anthropic-ai/claude-code`';

/** Never one in the repository, where an agent could replace it. */
export const claudeProgram = (): string => findProgram('claude') ?? 'claude';

/** The version of the `claude` on the PATH, if the kit can work with it. */
export async function requireClaude(platform = process.platform): Promise<string> {
  if (platform === 'win32') throw new InputError('The kit needs WSL to confine Claude Code on Windows.');
  const options = { reject: false, cancelSignal: awake.limit(30_000), stdin: 'ignore' } as const;
  const result = await execa(claudeProgram(), ['--version'], options);
  if (result.code === 'ENOENT') {
    throw new InputError(`Claude Code was not found on the PATH outside the repository. Install it with ${INSTALL}.`);
  }
  const version = result.failed ? undefined : /\d+\.\d+\.\d+/.exec(result.stdout)?.[0];
  if (!version) {
    const said = clip(oneLine(result.stderr || result.stdout || result.shortMessage || 'nothing'), 300);
    throw new InputError(
      `\`claude --version\` gave no version. It said: ${said}. Install Claude Code with ${INSTALL}.`,
    );
  }
  if (isOlder(version, MIN_VERSION)) {
    throw new InputError(`Claude Code ${version} is too old: the kit needs ${MIN_VERSION}. Run \`claude update\`.`);
  }
  return version;
}
