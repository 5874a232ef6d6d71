// What Claude Code, by its own account, loads in a folder. Neither question needs a login or a model.
import { execa } from 'execa';
import * as z from 'zod/mini';
import { claudeProgram } from '../../hosts/claude/binary.ts';
import { SERVER } from '../../hosts/launcher.ts';
import { awake } from '../../system/clock.ts';
import { attempt, InputError } from '../../system/errors.ts';
import { valueAt } from '../../system/table.ts';
import { clip, oneLine } from '../../system/text.ts';

const SettingsFile = z.record(z.string(), z.unknown());

const View = z.object({
  effective: SettingsFile,
  /** The one that wins comes last. A file that Claude Code rejects is not among them. */
  sources: z.array(z.object({ source: z.string(), settings: SettingsFile })),
  errors: z._default(z.array(z.object({ file: z.optional(z.string()), path: z.string(), message: z.string() })), []),
  policy: z.object({ disabledByPolicy: z.boolean(), managedOnly: z.boolean(), pluginOnly: z.boolean() }),
});
export type ClaudeView = z.infer<typeof View>;

const QUESTIONS = ['get_settings', 'get_hooks_listing'];

/** A session that gets no prompt, starts no hook and no server, and is not saved. */
const IDLE = '-p --bare --strict-mcp-config --no-session-persistence --verbose'.split(' ');
const STREAMS = ['--input-format', 'stream-json', '--output-format', 'stream-json'];

export async function claudeView(cwd: string): Promise<ClaudeView> {
  const input = QUESTIONS.map(
    (subtype) => `${JSON.stringify({ type: 'control_request', request_id: subtype, request: { subtype } })}\n`,
  ).join('');
  const options = { cwd, input, reject: false, cancelSignal: awake.limit(60_000) };
  const { stdout, stderr, shortMessage } = await execa(claudeProgram(), [...IDLE, ...STREAMS], options);
  const answers = stdout.split('\n').map((line) => attempt(() => JSON.parse(line).response));
  const [settings, hooks] = QUESTIONS.map((id) => answers.find((answer) => answer?.request_id === id)?.response);
  const view = View.safeParse({ ...settings, policy: valueAt(hooks, ['policy']) });
  if (view.success) return view.data;
  const said = clip(oneLine(stderr || shortMessage || stdout || 'nothing'), 300);
  throw new InputError(`Claude Code did not tell which settings it loads. It said: ${said}. Try \`claude doctor\`.`);
}

/** Claude Code's words on the kit's server. It starts one that it has approved, here with the off switch on. */
export async function serverStatus(cwd: string): Promise<string> {
  const options = { cwd, env: { LH_DISABLE: '1' }, reject: false, cancelSignal: awake.limit(60_000) };
  const { all } = await execa(claudeProgram(), ['mcp', 'get', SERVER.name], { ...options, stdin: 'ignore', all: true });
  return clip(oneLine(/Status:\W*(.*)/.exec(all)?.[1] ?? all), 200);
}
