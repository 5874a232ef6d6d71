// The real Claude Code in a fixture, with a scripted model. The replies of replies.ts serve it too.
import { existsSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { startClaudeModel } from './claude-model.ts';
import { type Files, Fixture, type Session, type SessionOptions, sessionOf } from './fixture.ts';
import type { Model, Script } from './model.ts';
import { processesOf } from './processes.ts';
import { openTerminal } from './terminal.ts';
import { until } from './tiny.ts';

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

/** What `tiny` is for Codex. */
export const tinyClaude = (policy: object = {}, files: Files = {}): Promise<Fixture> =>
  withoutCodex(new Fixture({ 'README.md': 'A project.\n', ...files })).init(
    { review: 'never', repairs: 0, ...policy },
    'claude',
  );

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

/** Opens the TUI in a folder that the user has trusted, lends it to `work`, and ends it. */
export async function inClaudeTui(fixture: Fixture, script: Script, work: (tui: Tui, model: Model) => Promise<void>) {
  const state = {
    hasCompletedOnboarding: true,
    customApiKeyResponses: { approved: ['dummy'], rejected: [] },
    projects: { [fixture.repo]: { hasTrustDialogAccepted: true } },
  };
  writeFileSync(join(fixture.home, '.claude.json'), JSON.stringify(state));
  const model = await startClaudeModel(script);
  Object.assign(fixture.env, claudeEnv(model));
  const tui = openTerminal(fixture, 160, 120);
  try {
    await tui.enter('claude --permission-mode acceptEdits');
    await tui.sees('accept edits on');
    await work(tui, model);
  } finally {
    tui.close();
    model.close();
    await until(() => processesOf(fixture).length === 0);
  }
}

type Tui = ReturnType<typeof openTerminal>;
