import { InputError } from '../../system/errors.ts';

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
