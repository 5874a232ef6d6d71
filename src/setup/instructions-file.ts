// The kit's section of AGENTS.md.

import { Document, isMap, parseDocument } from 'yaml';
import { POLICY_HINTS, PROTOCOL } from '../../templates/protocol.ts';
import { findPolicyBlock, policyOf } from '../config/policy.ts';
import { findSection, MARKERS, type Section, type Span } from '../config/section.ts';
import { LAYOUT } from '../hosts/layout.ts';
import { attempt, InputError } from '../system/errors.ts';
import { appendBlock, replaceSpan } from './splice.ts';
import { digestOf } from './stamp.ts';
import { UNCHECKED } from './style.ts';

export interface NewCheck {
  name?: string;
  run: string;
}

const STYLE = { lineWidth: 0, flowCollectionPadding: false };

const checksYaml = (checks: NewCheck[]): string =>
  new Document({ checks: checks.map(({ name, run }) => ({ name, run })) }).toString(STYLE);

const policyBlock = (checks: NewCheck[]): string =>
  `${UNCHECKED.codeBlock}\n\`\`\`yaml lh-policy\n${checksYaml(checks)}${POLICY_HINTS}\n\`\`\`\n\n`;

/** What this opens is closed after the policy. */
const CURRENT = `${UNCHECKED.start}\n${PROTOCOL}`;

const stamped = (protocol: string): string => `${protocol}\n\n<!-- lh-protocol ${digestOf(protocol)} -->\n`;

/** With no `checks`, it has no policy: the user has one elsewhere in the file. */
export function newSection(checks: NewCheck[] | undefined, protocol = CURRENT): string {
  return `${MARKERS.begin}\n${stamped(protocol)}${checks ? policyBlock(checks) : ''}${UNCHECKED.end}${MARKERS.end}\n`;
}

/** The directives before the end marker; an empty span if there are none. */
function closingOf(markdown: string, { start, end }: Section): Span {
  const marker = markdown.lastIndexOf('\n', end - 2) + 1;
  const closing = /<!-- prettier-ignore-end -->\s*<!-- markdownlint-restore -->\s*$/.exec(
    markdown.slice(start, marker),
  );
  return { start: closing ? start + closing.index : marker, end: marker };
}

/** `outdated`: the kit's own text of another version. `edited-old`: the user's edit of such a text. */
export function protocolState(markdown: string, { protocol, stamp }: Section) {
  const digest = digestOf(markdown.slice(protocol.start, protocol.end));
  if (digest === digestOf(CURRENT)) return 'current';
  if (digest === stamp?.digest) return 'outdated';
  return stamp?.digest === digestOf(CURRENT) ? 'edited' : 'edited-old';
}

/** Replaces the lines of the `checks` key alone, so that the user's other keys and comments stay as they were typed. */
function withChecks(markdown: string, section: Section, checks: NewCheck[]): string {
  const block = findPolicyBlock(markdown);
  if (!block) {
    const at = closingOf(markdown, section).start;
    return replaceSpan(markdown, { start: at, end: at }, policyBlock(checks));
  }
  const rows = markdown.split('\n');
  const offsetOf = (row: number) => rows.slice(0, block.firstLine - 1 + row).join('\n').length + 1;
  const rowAt = (offset: number) => block.yaml.slice(0, offset).split('\n').length - 1;
  const map = parseDocument(block.yaml).contents;
  const pair = isMap(map) ? map.items.find(({ key }) => String(key) === 'checks') : undefined;
  if (isMap(map) && map.flow) {
    throw new InputError(`The policy in ${LAYOUT.instructions} is written in braces. Change its checks by hand.`);
  }
  const first = pair ? rowAt(pair.key.range[0]) : 0;
  const last = pair ? rowAt(block.yaml.slice(0, (pair.value ?? pair.key).range[1]).trimEnd().length) + 1 : 0;
  const margin = /^ *(?=[^\s#])/m.exec(block.yaml)?.[0] ?? '';
  const lines = checksYaml(checks).replace(/^(?=.)/gm, margin);
  return replaceSpan(markdown, { start: offsetOf(first), end: offsetOf(last) }, lines);
}

/** With the policy's `build` as its first line. Undefined if the policy is written so that it cannot take one. */
export function withBuild(markdown: string, build: string): string | undefined {
  const block = findPolicyBlock(markdown);
  if (!block) return undefined;
  const at = markdown.split('\n', block.firstLine - 1).join('\n').length + 1;
  const margin = /^ *(?=[^\s#])/m.exec(block.yaml)?.[0] ?? '';
  const next = replaceSpan(markdown, { start: at, end: at }, margin + new Document({ build }).toString(STYLE));
  return attempt(() => policyOf(next).build) === build ? next : undefined;
}

export interface SectionChoices {
  /** Replaces the policy's checks. */
  checks?: NewCheck[];
  /** For a policy that is written for the first time. */
  detect(): NewCheck[];
  resetProtocol?: boolean;
}

function withProtocol(file: string | undefined, { checks, detect, resetProtocol }: SectionChoices): string {
  const markdown = file ?? '';
  const section = findSection(markdown);
  if (!section) {
    const hasPolicy = findPolicyBlock(markdown) !== undefined;
    if (
      hasPolicy &&
      markdown.includes(PROTOCOL.split('\n')[0] as string) &&
      markdown.includes(`${LAYOUT.state}/next.yaml`)
    ) {
      throw new InputError(
        `${LAYOUT.instructions} has the kit's protocol but not its markers. ` +
          `Put ${MARKERS.begin} on the line before it and ${MARKERS.end} after the policy, or delete both.`,
      );
    }
    return appendBlock(file, newSection(hasPolicy ? undefined : (checks ?? detect())));
  }
  const state = protocolState(markdown, section);
  if (state === 'current' || (state !== 'outdated' && !resetProtocol)) return markdown;
  const span = { start: section.protocol.start, end: (section.stamp ?? section.protocol).end };
  const renewed = replaceSpan(markdown, span, stamped(CURRENT));
  return replaceSpan(renewed, closingOf(renewed, findSection(renewed) as Section), UNCHECKED.end);
}

/** AGENTS.md with an up-to-date section. It throws unless the policy in it can be read. */
export function withSection(file: string | undefined, choices: SectionChoices): string {
  let markdown = withProtocol(file, choices);
  const commands = () => policyOf(markdown).checks.map(({ run }) => run);
  const present = commands();
  const wanted = choices.checks ?? (findPolicyBlock(markdown) ? undefined : choices.detect());
  const asWanted = (runs: string[]) => JSON.stringify(runs) === JSON.stringify(wanted?.map(({ run }) => run));
  if (!wanted || (findPolicyBlock(markdown) && asWanted(present))) return markdown;
  markdown = withChecks(markdown, findSection(markdown) as Section, wanted);
  if (asWanted(commands())) return markdown;
  throw new InputError(
    `These checks cannot be written into the policy as given. Add them to ${LAYOUT.instructions} by hand.`,
  );
}
