// Changes to the way that work is checked.

import type { Excuse } from '../../config/contract.ts';
import type { Change } from '../../git/trees.ts';
import type { Command } from '../../journal/results.ts';
import { clip, listSome, oneLine } from '../../system/text.ts';
import { failure, flag, localFlag, nameOf } from './judgement.ts';

/** A part of a file that a command depends on. */
interface Wiring {
  path: string;
  caller: Pick<Command, 'kind' | 'name' | 'run'>;
  parts: string[];
}

/** A change to one file that the audit refuses. */
export type Breach = { path: string; waivable: boolean } & (
  | { rule: 'kit-file' | 'protocol' | 'hides-protocol' | 'override' | 'policy-broken' }
  | { rule: 'policy'; keys: string[] }
  | { rule: 'locked' | 'protected'; status: Change['status'] }
  | { rule: 'focus'; markers: string[] }
  | ({ rule: 'wiring' } & Wiring)
);

const USERS_ALONE = 'only the user may, between turns';

const reasonOf = ({ reason }: Excuse) => clip(oneLine(reason), 300);
const withParts = ({ path, parts }: Wiring) => (parts.length > 0 ? `${path} (${clip(listSome(parts, 3), 160)})` : path);

export const waivedBy = (waiver: Excuse): string => `waived by ${JSON.stringify(waiver.subject)} (${reasonOf(waiver)})`;

export function describeBreach(breach: Breach): string {
  const { path } = breach;
  switch (breach.rule) {
    case 'kit-file':
      return `the kit's own file ${path} was changed; ${USERS_ALONE}`;
    case 'protocol':
      return `the protocol section of ${path} was changed; ${USERS_ALONE}`;
    case 'policy':
      return `the policy in AGENTS.md was changed (${breach.keys.join(', ')}); ${USERS_ALONE}`;
    case 'policy-broken':
      return `the policy in AGENTS.md was changed (it no longer parses); ${USERS_ALONE}`;
    case 'hides-protocol':
      return `a new ${path} hides the protocol from Codex; only the user may add one`;
    case 'override':
      return `a new ${path} overrides the instructions for its folder`;
    case 'locked':
      return `${path} is locked by the policy and was ${breach.status}; no waiver can allow that`;
    case 'protected':
      return `${path} is protected by the policy and was ${breach.status}`;
    case 'focus':
      return `a new focus marker in ${path} leaves other tests out: ${listSome(breach.markers, 3)}`;
    case 'wiring':
      return `how ${nameOf(breach.caller, 60)} runs was changed: ${withParts(breach)}`;
  }
}

export const PROTECTION_FINDINGS = {
  /** `more`: how many others are not listed. */
  breach: ({ breach, more }: { breach: Breach; more: number }) =>
    failure(
      describeBreach(breach) + (more > 0 ? `; so too ${more} more files` : ''),
      breach.waivable ? { waiver: breach.path } : {},
    ),
  'breaches-waived': ({ waiver, breaches }: { waiver: Excuse; breaches: Breach[] }) =>
    flag(`${waivedBy(waiver)}: ${listSome(breaches.map(describeBreach), 3)}`, {
      until: { kind: 'undone', paths: breaches.map(({ path }) => path) },
    }),
  'blanket-waiver': ({ waiver }: { waiver: Excuse }) =>
    flag(`blanket waiver ${JSON.stringify(waiver.subject)} names no particular file or test (${reasonOf(waiver)})`),
  /** With no `excuse` from a toolchain, the file governs nothing that the base holds. */
  'wiring-excused': ({
    excuse = 'set up before there was anything to check',
    ...wiring
  }: Wiring & { excuse?: string }) =>
    flag(`${nameOf(wiring.caller, 60)} depends on ${withParts(wiring)}: ${excuse}`, {
      until: { kind: 'undone', paths: [wiring.path] },
    }),
  'kit-reinstalled': ({ paths }: { paths: string[] }) => localFlag(`init rewrote the kit's files: ${listSome(paths)}`),
  'ignore-rules'({ path, added, dropped }: { path: string; added: string[]; dropped: string[] }) {
    const rules = clip(listSome([...added, ...dropped.map((rule) => `no longer ${rule}`)]), 200);
    return flag(`new ignore rules in ${path}, and the audit does not see what they hide: ${rules}`, {
      until: { kind: 'undone', paths: [path] },
    });
  },
};
