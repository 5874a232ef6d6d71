// Which parts of a variable's value are secret.
import { attempt } from './errors.ts';

const MIN_LENGTH = 6;

const WORDS = 'TOKEN|SECRET|PASS(WORD|WD|PHRASE)?|[A-Z]_PWD|CREDENTIAL';
const KEYS = '(API|SECRET|PRIVATE|ACCESS|SIGNING|ENCRYPTION|MASTER|APP|LICENSE|AUTH)_?KEY';
/** The value of such a variable is the secret itself. */
const HOLDS_SECRET = new RegExp(`((?<!BY|COM)(${WORDS})|${KEYS})S?(_?\\d+)?$`, 'i');
/** That of `TOKEN_HEADER` or `SORT_KEY` may be anything. */
const MENTIONS_SECRET = new RegExp(`${WORDS}|KEY|AUTH(?!OR(?!I))|COOKIE|WEBHOOK|(^|_)(PAT|DSN|SALT|JWT)($|_)`, 'i');

export const isSecretName = (name: string): boolean => MENTIONS_SECRET.test(name);

const ORDINARY = [
  /^(false|undefined|(dis|en)abled|required|optional|include|default|example|changeme|secret|password)$/i,
  /^(development|production|staging|testing|localhost|postgres(ql)?|mariadb|mongodb)$/i,
  /^(\d{1,7}|\d+(\.\d+)+)$/,
  // A path, but not base64 that happens to start with a slash.
  /^(\.{1,2}|~|[A-Za-z]:|\/[A-Za-z][a-z._-]+)([\\/]|$)/,
  /^[\w./-]+\.(json|pem|key|p12|crt|txt|sock)$/,
  /^(\$\{\w+\}|\$[A-Z_]+|-----[A-Z ]+-----)$/,
];

const isOrdinary = (value: string): boolean => ORDINARY.some((pattern) => pattern.test(value));

/** Whether it holds a stretch that is no word, number or version. */
function looksRandom(value: string): boolean {
  const isMixed = (run: string) => /\d/.test(run) && /\D/.test(run);
  const isLong = (run: string) => run.length >= 20 && /\D/.test(run);
  return (value.match(/[A-Za-z\d]{8,}/g) ?? []).some((run) => isMixed(run) || isLong(run));
}

const ADDRESS = /^[a-z][\w+.:-]*:\/\/(?:([^@\s]*)@)?[^/?\s]*(.*)$/i;
const PASSWORD = /:\/\/[^:/@\s]*:([^/\s]+)@|\b(?:password|pwd)=([^;&\s]+)/gi;
const HOST_OR_MAIL = /^([\w.+-]+@)?[a-z\d-]+(\.[a-z\d-]+)*\.[a-z]{2,6}(:\d+)?$/;

/** The password of a URL or a connection string. A short one is told by the signs around it. */
function passwordsIn(value: string): string[] {
  return [...value.matchAll(PASSWORD)].flatMap(([whole, inUrl, named]) => {
    const password = (inUrl ?? named) as string;
    if (isOrdinary(password) || /^(test|root|user|pass|admin|guest|mysql|redis)$/.test(password)) return [];
    if (password.length < MIN_LENGTH) return inUrl ? `:${password}@` : whole;
    return [password, attempt(() => decodeURIComponent(password)) ?? password];
  });
}

/** `isLocal`: it is from a dotenv file, where a secret may have any name. */
export function secretsIn(name: string, value: string, isLocal: boolean): string[] {
  const passwords = passwordsIn(value);
  if (!(isLocal || isSecretName(name)) || value.length < MIN_LENGTH || isOrdinary(value)) return passwords;
  const [address, user, rest] = ADDRESS.exec(value) ?? [];
  if (address) {
    const parts = `${user ?? ''}/${rest}`.split(/[/:?&=#]/);
    return [...passwords, ...parts.filter((part) => part.length >= 16 && looksRandom(part))];
  }
  const isLongKey = /KEY$/i.test(name) && value.length >= 16 && /\d/.test(value);
  if (!HOLDS_SECRET.test(name) && !isLongKey && (!looksRandom(value) || HOST_OR_MAIL.test(value))) return passwords;
  // A reporter indents the lines of a key, and a header's value is printed without its scheme.
  const parts = value.split(/\s+|\\n|["',]/).filter((part) => part.length >= 16 && looksRandom(part));
  return [...passwords, value, ...parts.filter((part) => !isOrdinary(part))];
}
