import { createHash } from 'node:crypto';

/** Names a text that the kit wrote, so that an upgrade can tell it from an edited one. Rewrapping is not an edit. */
export function digestOf(text: string): string {
  return createHash('sha256').update(text.replace(/\s+/g, '')).digest('hex').slice(0, 8);
}
