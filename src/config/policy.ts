import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { LAYOUT } from '../hosts/layout.ts';
import { InputError, messageOf } from '../system/errors.ts';
import { readText } from '../system/files.ts';
import { advice } from '../system/self.ts';
import { findSection } from './section.ts';
import { type Field, readYaml } from './yaml-reader.ts';

export interface Check {
  name: string;
  run: string;
  /** Seconds. */
  timeout: number;
  report?: 'junit' | 'tap';
  on: 'round' | 'final' | 'edit';
}

export interface Policy {
  checks: Check[];
  /** Runs before the checks in a clean checkout. */
  build?: string;
  protect: string[];
  locked: string[];
  review: 'never' | 'final' | 'every-round';
  repairs: number;
  /** The most mutants in a round. Without it, time limits them too. */
  mutants?: number;
  maxRounds: number;
  maxFailures: number;
  /** Seconds. */
  executorTimeout: number;
  ledger: 'off' | 'inform' | 'full';
}

export const DEFAULT_TIMEOUT = 600;
const DAY = 86_400;
const MAX_INSTRUCTIONS_BYTES = 4 * 1024 * 1024;

export const POLICY_KEYS = [
  'checks',
  'build',
  'protect',
  'locked',
  'review',
  'repairs',
  'mutants',
  'max_rounds',
  'max_failures',
  'executor_timeout',
  'ledger',
] as const;

function readCheck(item: Field): Check {
  const { name, run, timeout, report, on } = item.isMap
    ? item.fields(['name', 'run', 'timeout', 'report', 'on'])
    : { run: item };
  const command = run?.command() ?? item.fail('has an entry with no `run`.');
  return {
    name: name?.word() ?? command,
    run: command,
    timeout: timeout?.integer(1, DAY) ?? DEFAULT_TIMEOUT,
    report: report?.choice(['junit', 'tap']),
    on: on?.choice(['round', 'final', 'edit']) ?? 'round',
  };
}

export function parsePolicy(yaml: string, firstLine = 1): Policy {
  const fields = readYaml(yaml, LAYOUT.instructions, firstLine).fields(POLICY_KEYS);
  return {
    checks: fields.checks?.items().map(readCheck) ?? [],
    build: fields.build?.command(),
    protect: fields.protect?.globs() ?? [],
    locked: fields.locked?.globs() ?? [],
    review: fields.review?.choice(['never', 'final', 'every-round']) ?? 'final',
    repairs: fields.repairs?.integer(0, 20) ?? 1,
    mutants: fields.mutants?.integer(0, 1000),
    maxRounds: fields.max_rounds?.integer(1, 100_000) ?? 30,
    maxFailures: fields.max_failures?.integer(1, 100_000) ?? 3,
    executorTimeout: fields.executor_timeout?.integer(1, DAY) ?? 1800,
    ledger: fields.ledger?.choice(['off', 'inform', 'full']) ?? 'full',
  };
}

export interface PolicyBlock {
  yaml: string;
  firstLine: number;
}

/** The fenced `lh-policy` block of an AGENTS.md. One that is only quoted inside a longer fence is an example. */
export function findPolicyBlock(markdown: string): PolicyBlock | undefined {
  const rows = markdown.split(/\r?\n/);
  const problem = (index: number, text: string) => new InputError(`${LAYOUT.instructions}, line ${index + 1}: ${text}`);
  let found: PolicyBlock | undefined;
  for (let at = 0; at < rows.length; at++) {
    const [, fence, info = ''] = /^\s*(`{3,}|~{3,})([^`]*)$/.exec(rows[at] as string) ?? [];
    const isPolicy = /\blh[-_ ]?policy\b/i.test(info);
    // Plain three-mark fences are not followed: one that is never closed must not hide the policy.
    if (!fence || (!isPolicy && fence.length === 3)) continue;
    const end = rows.findIndex(
      (row, index) => index > at && row.trim().startsWith(fence) && /^[`~]+$/.test(row.trim()),
    );
    if (isPolicy) {
      if (end < 0) throw problem(at, `the lh-policy block is never closed. End it with a line of ${fence}.`);
      if (found) throw problem(at, 'a second lh-policy block. Keep one.');
      found = { yaml: rows.slice(at + 1, end).join('\n'), firstLine: at + 2 };
    }
    at = Math.max(at, end);
  }
  return found;
}

export function policyOf(markdown: string): Policy {
  const block = findPolicyBlock(markdown);
  return parsePolicy(block?.yaml ?? '', block?.firstLine);
}

export function readInstructions(projectRoot: string): string {
  return readText(join(projectRoot, LAYOUT.instructions), MAX_INSTRUCTIONS_BYTES, LAYOUT.instructions) ?? '';
}

/** A policy, or why it cannot be read. Two readings are equal when their JSON is. */
export type PolicyReading = { policy: Policy; problem?: undefined } | { policy?: undefined; problem: string };

export function readPolicy(projectRoot: string): PolicyReading {
  try {
    const markdown = readInstructions(projectRoot);
    // Going on with the defaults would drop the user's checks without a word.
    if (findPolicyBlock(markdown) || !findSection(markdown)) return { policy: policyOf(markdown) };
    return {
      problem: `${LAYOUT.instructions} has the kit's section but no block that starts with \`\`\`yaml lh-policy. Fix that line, or run ${advice('init')}.`,
    };
  } catch (error) {
    if (error instanceof InputError) return { problem: error.message };
    throw error;
  }
}

/** Changes with any edit inside the block, a comment included. */
export function policyDigest(projectRoot: string): string {
  let text: string;
  try {
    text = findPolicyBlock(readInstructions(projectRoot))?.yaml ?? '';
  } catch (error) {
    text = messageOf(error);
  }
  return createHash('sha256').update(text).digest('hex').slice(0, 16);
}

export function requirePolicy(reading: PolicyReading): Policy {
  if (reading.policy) return reading.policy;
  throw new InputError(reading.problem);
}

/** The keys, as users write them, on which two policies differ. */
export function changedKeys(before: Policy, after: Policy): string[] {
  return (Object.keys({ ...after, ...before }) as (keyof Policy)[])
    .filter((key) => JSON.stringify(before[key]) !== JSON.stringify(after[key]))
    .map((key) => key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`));
}
