import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { FoundCheck, Place } from '../place.ts';

export function detect({ dir }: Place): FoundCheck[] {
  return existsSync(join(dir, 'go.mod')) ? [{ name: 'go', run: 'go test ./...', source: 'go.mod' }] : [];
}
