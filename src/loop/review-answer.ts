import { readYaml } from '../config/yaml-reader.ts';
import type { Review } from '../journal/events.ts';
import { InputError } from '../system/errors.ts';

const MAX_BLOCK_CHARS = 64 * 1024;

/** Reads the fenced block that ends a reviewer's message. Prose never decides, and anything unclear is no review. */
export function parseReview(message: string): Pick<Review, 'verdict' | 'findings'> {
  const rows = message.trimEnd().slice(-MAX_BLOCK_CHARS).split(/\r?\n/);
  const start = rows.findLastIndex((row) => /^```+\s*ya?ml\s*$/i.test(row));
  if (start < 0 || !/^```+$/.test(rows.at(-1) ?? '')) {
    return { verdict: 'unreviewed', findings: ["the reviewer's message does not end with a fenced yaml block"] };
  }
  try {
    const root = readYaml(rows.slice(start + 1, -1).join('\n'), "the reviewer's answer");
    const { verdict, findings } = root.fields(['verdict', 'findings']);
    const decided = verdict?.choice(['pass', 'fail']) ?? root.fail('`verdict` is missing.');
    const found = (findings?.items() ?? []).map((item) => item.verbatim());
    return { verdict: decided, findings: found };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { verdict: 'unreviewed', findings: [error.message] };
  }
}
