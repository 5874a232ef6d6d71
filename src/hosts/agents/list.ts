import { InputError } from '../../system/errors.ts';
import { codexExposure, exposureText } from '../codex/exposure.ts';
import { installedHosts } from '../hosts.ts';
import type { AgentName } from '../worker.ts';
import type { Agent, Place } from './agent.ts';
import { claude } from './claude.ts';
import { codex } from './codex.ts';
import { deepseek } from './deepseek.ts';
import { opencode } from './opencode.ts';

export const KNOWN_AGENTS: Record<AgentName, Agent> = { codex, claude, opencode, deepseek };

/** The manager, unless the user names another. */
export const defaultAgent = (root: string): AgentName => installedHosts(root)[0] ?? 'codex';

/** Throws if Codex would play a role or confine the checks, and lies where an agent could replace it. */
export function requireSafePrograms({ root, top }: Place, names: string[]): void {
  const exposure = [defaultAgent(root), ...names].includes('codex') && codexExposure(top);
  if (exposure) throw new InputError(exposureText(exposure).join(' '));
}
