import { requireVersion } from '../version.ts';
import { codexProgram } from './binary.ts';

const LEAST = '0.177.3';
const INSTALL = '`npm install -g @openai/codex`';

/** The version of the `codex` on the PATH, if the kit can work with it. */
export const requireCodex = (): Promise<string> =>
  requireVersion({
    program: codexProgram(),
    name: 'codex',
    title: 'Codex CLI',
    least: LEAST,
    install: INSTALL,
    notFound: 'Codex CLI was not found on the PATH.',
    tooOld: (version) => `Codex ${version} is too old: the kit needs ${LEAST}. Upgrade with ${INSTALL}.`,
  });
