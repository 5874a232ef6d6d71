import { InputError } from '../../system/errors.ts';
import { findProgram } from '../../system/search-path.ts';
import { requireVersion } from '../version.ts';

const LEAST = '2.1.358';

/** Never one in the repository, where an agent could replace it. */
export const claudeProgram = (): string => findProgram('claude') ?? 'claude';

/** The version of the `claude` on the PATH, if the kit can work with it. */
export async function requireClaude(platform = process.platform): Promise<string> {
  if (platform === 'win32') throw new InputError('The kit needs WSL to confine Claude Code on Windows.');
  return requireVersion({
    program: claudeProgram(),
    name: 'claude',
    title: 'Claude Code',
    least: LEAST,
    install: '`npm install -g @anthropic-ai/claude-code`',
    notFound: 'Claude Code was not found on the PATH outside the repository.',
    tooOld: (version) => `Claude Code ${version} is too old: the kit needs ${LEAST}. Run \`claude update\`.`,
  });
}
