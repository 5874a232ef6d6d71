import type { Command, Failure, FlagDetail, FlagDetails, Remedy } from '../../journal/results.ts';
import { labelOf } from '../../report/describe.ts';
import { clip, oneLine } from '../../system/text.ts';

/** What findings come to, in words. A failure fails the audit, a flag is for a person to read, and a fact is for the record. */
export interface Judgement {
  failures: Failure[];
  flags: string[];
  flagDetails?: FlagDetails;
  facts: string[];
}

export const failure = (text: string, more?: Omit<Failure, 'text'>): Partial<Judgement> => ({
  failures: [{ text, ...more }],
});
export const flag = (text: string, detail?: FlagDetail): Partial<Judgement> => ({
  flags: [text],
  flagDetails: detail && { [text]: detail },
});
/** A flag for the user alone. */
export const localFlag = (text: string, until?: Remedy): Partial<Judgement> => flag(text, { until, isLocal: true });
export const fact = (text: string): Partial<Judgement> => ({ facts: [text] });

export function merge(...all: Partial<Judgement>[]): Judgement {
  const details = all.flatMap(({ flagDetails = {} }) => Object.entries(flagDetails));
  return {
    flagDetails: details.length > 0 ? Object.fromEntries(details) : undefined,
    failures: all.flatMap(({ failures = [] }) => failures),
    flags: all.flatMap(({ flags = [] }) => flags),
    facts: all.flatMap(({ facts = [] }) => facts),
  };
}

const MAX_ITEMS = 200;

/** The list behind a failure whose text names only the first `named`. */
export function inFull(items: string[], named: number): Pick<Failure, 'items'> {
  return items.length > named ? { items: items.slice(0, MAX_ITEMS).map((item) => clip(item, 200)) } : {};
}

export function nameOf(command: Pick<Command, 'kind' | 'name' | 'run'>, length = 120): string {
  return `${labelOf(command)} (${clip(oneLine(command.run), length)})`;
}

/** Several commands often show one fault. Its evidence is given once. */
export function withoutRepeats({ failures, flags, flagDetails, facts }: Judgement): Judgement {
  const shown = new Set<string | undefined>();
  const once = ({ evidence, log, ...rest }: Failure): Failure => {
    if (evidence && shown.has(evidence)) return rest;
    shown.add(evidence);
    return { ...rest, ...(evidence && { evidence }), ...(log && { log }) };
  };
  return { failures: failures.map(once), flags: [...new Set(flags)], flagDetails, facts: [...new Set(facts)] };
}
