import { createHash, timingSafeEqual } from 'node:crypto';
import type { MiddlewareHandler } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { secureHeaders } from 'hono/secure-headers';
import { advice } from '../../system/self.ts';
import { Refusal } from './http.ts';

const MAX_BODY_BYTES = 256 * 1024;

const NONE = ["'none'"];
const SELF = ["'self'"];

export const browserRules = secureHeaders({
  contentSecurityPolicy: {
    defaultSrc: NONE,
    scriptSrc: SELF,
    styleSrc: SELF,
    imgSrc: [...SELF, 'blob:'],
    connectSrc: SELF,
    baseUri: NONE,
    formAction: NONE,
    frameAncestors: NONE,
    requireTrustedTypesFor: ["'script'"],
  },
  referrerPolicy: 'no-referrer',
  xFrameOptions: 'DENY',
  strictTransportSecurity: false,
});

/** Any port, since a tunnel may give the server another. A name that DNS could point here is what must be refused. */
const LOOPBACK = /^(127\.0\.0\.1|localhost|\[::1\])(:\d{1,5})?$/i;

export const ownPageOnly: MiddlewareHandler = (context, next) => {
  const host = context.req.header('host') ?? '';
  if (!LOOPBACK.test(host)) throw new Refusal(403, 'The workbench answers only at 127.0.0.1 or localhost.');
  const origin = context.req.header('origin');
  if (origin !== undefined && origin !== `http://${host}`) {
    throw new Refusal(403, 'The workbench answers only its own page.');
  }
  return next();
};

export function isSecret(given: string, secret: string): boolean {
  const digest = (text: string) => createHash('sha256').update(text).digest();
  return timingSafeEqual(digest(given), digest(secret));
}

/** A header, because a cookie would go to every other server on this host too. */
export const tokenOnly =
  (token: string): MiddlewareHandler =>
  (context, next) => {
    if (isSecret(context.req.header('authorization') ?? '', `Bearer ${token}`)) return next();
    throw new Refusal(401, `The token is missing or out of date. Open the address that ${advice('web')} printed.`);
  };

export const smallBodies = bodyLimit({
  maxSize: MAX_BODY_BYTES,
  onError: () => {
    throw new Refusal(413, `The text is over ${MAX_BODY_BYTES / 1024} KB. Put it in a file, and name that file.`);
  },
});
