import type { Context } from 'hono';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import { plain } from '../../system/text.ts';

/** Most text here is a model's or a test's. None of it reaches the page with escape codes or direction overrides. */
export function reply(context: Context, value: object, status: ContentfulStatusCode = 200): Response {
  const json = JSON.stringify(value, (_key, part) => (typeof part === 'string' ? plain(part) : part));
  return context.body(json, status, { 'content-type': 'application/json' });
}
