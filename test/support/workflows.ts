// The GitHub Actions workflows that the manual gives.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { PACKAGE_ROOT } from './fixture.ts';

const page = readFileSync(join(PACKAGE_ROOT, 'docs/reference/branches.md'), 'utf8');

/** Each one's text, by its name. */
export const MANUAL_WORKFLOWS: Record<string, string> = Object.fromEntries(
  [...page.matchAll(/^```yaml\n(.*?)^```/gms)].map(([, text = '']) => [parse(text).name, text]),
);
