// A host whose sandbox is known to start, for the commands that run outside any session.

import { execa } from 'execa';
import { InputError } from '../system/errors.ts';
import { whyNoNamespaces } from '../system/namespaces.ts';
import { clip, oneLine } from '../system/text.ts';
import type { Host } from './host.ts';
import { UNCONFINED } from './sandbox.ts';

const FULL_ACCESS_FIX =
  'On a throwaway machine, `sandbox_mode = "danger-full-access"` in your own config.toml for Codex does without one.';

/**
 * Throws unless the sandbox starts, or the user has turned it off for this host. Then nothing is confined, which
 * `warning` says. This is decided before any agent works, so that none can get out by breaking the sandbox.
 */
export async function workingHost(host: Host, root: string, cwd: string): Promise<{ host: Host; warning?: string }> {
  const sandbox = host.sandbox(root, cwd, { network: false });
  const [program = '', ...args] = (sandbox.fallback ?? sandbox)(['git', '--version']);
  const { failed, stderr, shortMessage } = await execa(program, args, {
    cwd,
    reject: false,
    stdin: 'ignore',
    timeout: 60_000,
  });
  if (!failed) return { host };
  const setting = host.fullAccess?.(cwd);
  if (setting) {
    const warning = `No sandbox starts here, and your settings say ${setting}. So agents and checks run unconfined, and can rewrite the record.`;
    return { host: { ...host, sandbox: () => UNCONFINED }, warning };
  }
  const said = clip(oneLine((stderr || shortMessage || '').split('\nStack backtrace')[0] as string), 300);
  const fixes = [whyNoNamespaces(), host.fullAccess && FULL_ACCESS_FIX];
  throw new InputError([`The sandbox does not start: ${said.replace(/\.$/, '')}.`, ...fixes].filter(Boolean).join(' '));
}
