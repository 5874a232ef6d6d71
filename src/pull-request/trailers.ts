// A waiver as a line of a commit message: `Lh-Waiver: test/old.test.js: the old format is gone`.
import type { Excuse } from '../config/contract.ts';
import { attempt } from '../system/errors.ts';
import { anyOf, oneLine, plain } from '../system/text.ts';

export const TRAILER = { run: 'Lh-Run', round: 'Lh-Round', waiver: 'Lh-Waiver' } as const;

const escaped = (unit: string) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;

/**
 * The one sign that makes GitHub or GitLab act on a word, wherever it stands in a message: in an order to skip the
 * workflows, a mention, a reference, and the address of an issue. A message is no Markdown, so backticks would not help.
 */
const ACTIVE = new RegExp(
  anyOf(
    /\[(?=(?:skip[ _-]\w+|\w+[ _-]skip|no[ _-]ci)\])/,
    /(?<![a-z\d])@(?=\w)/,
    /[#!](?=\d)/,
    /(?<=(?<![a-z\d])G[HL])-(?=\d)/,
    /(?<=\/(?:issues|pull|discussions|merge_requests|work_items))\/(?=\d)/,
  ),
  'gi',
);

const NAME = /#\d+|@[\w/-]+/g;

/**
 * Someone else's words in a commit message, with a space after each such sign: `Fixes # 1, thanks @ someone`. An issue
 * or a name that `known` has too stays as it is.
 */
export function harmless(text: string, known = ''): string {
  const names = new Set(known.match(NAME));
  const words = plain(text);
  return words.replace(ACTIVE, (sign, at: number) => {
    const [name = ''] = words.slice(at).match(NAME) ?? [];
    return names.has(name) && words.startsWith(name, at) ? sign : `${sign} `;
  });
}

/** The subject has to come back exactly, so one that would not is written as a JSON string. */
export function waiverValue({ subject, reason }: Excuse): string {
  const isBare = subject === harmless(oneLine(subject)) && !/^"|:(\s|$)/.test(subject);
  const quoted = JSON.stringify(subject)
    .replace(/[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu, escaped)
    .replace(ACTIVE, escaped);
  return `${isBare ? subject : quoted}: ${harmless(oneLine(reason)) || 'no reason given'}`;
}

/** Undefined for a value that lacks a subject or a reason. */
export function parseWaiver(value: string): Excuse | undefined {
  const [, quoted, bare, reason] = /^(?:("(?:[^"\\]|\\.)*")|(.+?))\s*:\s+(\S.*)$/s.exec(value.trim()) ?? [];
  const subject: string | undefined = quoted ? attempt(() => JSON.parse(quoted)) : bare;
  return subject && reason ? { subject, reason } : undefined;
}
