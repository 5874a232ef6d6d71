import type { AgentName } from '../worker.ts';
import type { Agent } from './agent.ts';
import { claude } from './claude.ts';
import { codex } from './codex.ts';
import { deepseek } from './deepseek.ts';
import { opencode } from './opencode.ts';

export const KNOWN_AGENTS: Record<AgentName, Agent> = { codex, claude, opencode, deepseek };
