// The real Claude Code in a fixture, with a scripted model. The replies of replies.ts serve it too.
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { startClaudeModel } from './claude-model.ts';
import { type Fixture, type Session, type SessionOptions, sessionOf } from './fixture.ts';
import type { Model } from './model.ts';

export { startClaudeModel, use } from './claude-model.ts';

const isOnPath = (program: string) =>
  (process.env.PATH ?? '').split(delimiter).some((folder) => existsSync(join(folder, program)));

/** Its sandbox needs the other two. */
export const hasClaude = ['claude', 'bwrap', 'socat'].every(isOnPath);

/** Points Claude Code at the model, with all that calls out turned off. */
export const claudeEnv = ({ url }: Pick<Model, 'url'>): Record<string, string> => ({
  ANTHROPIC_BASE_URL: url,
  ANTHROPIC_API_KEY: 'dummy',
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  CLAUDE_CODE_MAX_RETRIES: '0',
  DISABLE_AUTOUPDATER: '1',
});

/** As on a machine that has no Codex. */
export function withoutCodex(fixture: Fixture): Fixture {
  const folders = fixture.env.PATH.split(delimiter).filter((folder) => !existsSync(join(folder, 'codex')));
  fixture.env.PATH = folders.join(delimiter);
  return fixture;
}

/** Starts one `claude -p`, and leaves it running. `args` come before the prompt. */
export async function startClaude(fixture: Fixture, options: SessionOptions) {
  const { prompt = 'Do the task.', cwd = '.', args = ['--permission-mode', 'acceptEdits'], env } = options;
  const model = await startClaudeModel(options);
  const child = fixture.exec(['claude', ...args, '--output-format', 'stream-json', '--verbose', '-p', prompt], {
    cwd: fixture.path(cwd),
    env: { ...claudeEnv(model), ...env },
  });
  const ended = child.then((result) => sessionOf(result, model)).finally(() => model.close());
  return { child, requests: model.requests, ended };
}

export const claude = async (fixture: Fixture, options: SessionOptions): Promise<Session> =>
  (await startClaude(fixture, options)).ended;
