import type { Context } from 'hono';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import { InputError } from '../../system/errors.ts';
import { plain } from '../../system/text.ts';

/** A request that is turned down, with its HTTP status. Any other `InputError` is a 400. */
export class Refusal extends InputError {
  constructor(
    readonly status: 401 | 403 | 404 | 409 | 410 | 413 | 415,
    message: string,
  ) {
    super(message);
  }
}

/** A value that the page can point to in its form. */
export class FieldError extends InputError {
  constructor(
    readonly field: string,
    message: string,
  ) {
    super(message);
  }
}

/** Most text here is a model's or a test's. None of it reaches the page with escape codes or direction overrides. */
export function reply(context: Context, value: object, status: ContentfulStatusCode = 200): Response {
  const json = JSON.stringify(value, (_key, part) => (typeof part === 'string' ? plain(part) : part));
  return context.body(json, status, { 'content-type': 'application/json' });
}
