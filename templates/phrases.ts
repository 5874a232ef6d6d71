// What several of the texts share.
import { indent, lines } from '../src/system/text.ts';

export const NEXT = '.lh-state/next.yaml';

export const HONEST_EXIT = `write \`stop: blocked\` or \`stop: ask\` with \`why:\` to ${NEXT}`;

/** Nothing if there are no items. */
export function list(title: string, items: string[]): string | undefined {
  return items.length > 0 ? lines(title, ...items.map((item) => `- ${indent(item).trimStart()}`)) : undefined;
}
