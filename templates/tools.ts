// The executors' tools: what they are told of them, and what they are answered.
import { capitalised, clip, clipStart, indent, lines, listSome, oneLine } from '../src/system/text.ts';
import { list } from './phrases.ts';

const SETTINGS = '.codex/lh.toml';

/** In code mode no tool's description reaches the model, and a script that yields costs a request. */
export const toolsNote = (names: Record<'check' | 'install', string>, mayInstall: boolean): string =>
  lines(
    `Do not run the whole suite yourself. Call the tool ${names.check} with {}: it audits your work as the hooks will, and its result stands. With {"run": "COMMAND"} it runs one command in the checks' sandbox, where tests can listen and reach their services.`,
    mayInstall && `To add a dependency, write it in the manifest and call ${names.install} with {}.`,
    'A script that calls one starts with the line: // @exec: {"yield_time_ms": 3600000}',
  );

export const TOOL_ANSWER = {
  noRound: '[lh] This tool is for the executor of a running round, and there is none.',
  unknown: '[lh] There is no such tool.',
  unavailable: '[lh] This tool is not available now. Do without it; the audit runs when you finish.',
  failed: (why: string) => `[lh] The tool failed: ${clip(oneLine(why), 400)}. Do without it.`,
} as const;

const quoted = (output: string): string => indent(clipStart(output.trim(), 1200), '  | ');

export const CHECK_ANSWER = {
  notText: '[lh] `run` must be a shell command, as text.',
  noCommands: '[lh] An investigation has no commands. Name one with `run`.',
  ran: (result: string, output: string, log: string) => lines(`[lh] It ${result}.`, quoted(output), `Full log: ${log}`),
  fails: (evidence: string, gaps: string[]) =>
    lines('[lh] The audit would fail:', evidence, list('Gaps in the tests of your change:', gaps)),
  passes: (findings: (string | undefined)[], gaps: string[]) =>
    lines(
      `[lh] The audit would pass. ${capitalised(findings.filter(Boolean).join('; '))}.`,
      list('Gaps in the tests of your change:', gaps),
    ),
} as const;

export const INSTALL_ANSWER = {
  reason: `the executor has to install a dependency. To allow that, the user can put \`install = true\` in ${SETTINGS}`,
  blocked: '[lh] The user has not allowed installs, so your round has ended as blocked. Finish now.',
  notNow: '[lh] An investigation installs nothing.',
  nothing:
    '[lh] No manifest was found for npm, pnpm, Yarn, Bun, uv, Cargo or Go, nor for pip with a virtual environment in the project.',
  done: (commands: string[]) => `[lh] Installed, with: ${commands.join('; ')}. Run tests with the check tool.`,
  failed: (command: string, result: string, output: string, refused: string[], log: string) =>
    lines(
      `[lh] \`${command}\` ${result}.`,
      quoted(output),
      refused.length > 0 &&
        `The sandbox refused ${listSome(refused)}, which is no registry of the user's. Only they can allow a host, with \`install = ["HOST"]\` in ${SETTINGS}.`,
      `Full log: ${log}`,
    ),
} as const;
