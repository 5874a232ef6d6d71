import fc from 'fast-check';
import { expect, test } from 'vitest';
import { secretsIn } from '../../src/system/secret-values.ts';
import { maskOf } from '../../src/system/secrets.ts';
import { clip, clipStart } from '../../src/system/text.ts';

const TOKEN = 'zq_Fx81kLm20PwYt7Rb3Nc5Hd';

const masked = (name: string, value: string, text = value, isLocal = true) =>
  maskOf(new Map(secretsIn(name, value, isLocal).map((secret) => [secret, name])))(text);

test.each([
  ['USE_AUTH_TOKEN', 'true'],
  ['PORT', '3000'],
  ['MAX_TOKENS', '100000'],
  ['NODE_ENV', 'development'],
  ['SESSION_SECRET', 'development'],
  ['DB_HOST', 'localhost'],
  ['API_KEY', 'test'],
  ['DB_PASSWORD', 'postgres'],
  ['PWD', '/home/ann/build2024x/shop'],
  ['GOOGLE_APPLICATION_CREDENTIALS', 'keys/account.json'],
  ['PRIVATE_KEY', './keys/signing'],
  ['SORT_KEY', 'created_at'],
  ['TOKEN_HEADER', 'Authorization'],
  ['GIT_CONFIG_KEY_0', 'safe.directory'],
  ['PROXY_BYPASS', 'intranet'],
  ['REGION', 'eu-central-1'],
  ['MODEL', 'large-3-5-20241022'],
  ['APP_NAME', 'My Little Shop'],
  ['MAIL_FROM', 'shop2024news@example.com'],
  ['AUTH_URL', 'https://tenant12345.example.com/oauth2/authorize'],
  ['DATABASE_URL', 'postgres://postgres:postgres@localhost:5432/shop'],
])('%s=%s is no secret', (name, value) => {
  expect(secretsIn(name, value, true)).toEqual([]);
});

test.each([
  ['DB_PASSWORD', 'swordfish', '#'],
  ['PGPASSWORD', 'two words', '#'],
  ['PAYMENTS', TOKEN, '#'],
  ['SECRET_KEY_BASE', '0f3a9c1e77b2d4e8', '#'],
  ['AWS_SECRET_ACCESS_KEY', '/kQ7+zz/Fx81kLm20PwYt7', '#'],
  ['DATABASE_URL', 'postgres://shop:p%40ss-w0rd@db/shop', 'postgres://shop:#@db/shop'],
  ['CACHE', 'redis://:pw1@db', 'redis://#db'],
  ['SQL', 'Server=db;Password=sword-fish;Pooling=true', 'Server=db;Password=#;Pooling=true'],
  ['HOOK', `https://example.com/hooks/${TOKEN}?v=2`, 'https://example.com/hooks/#?v=2'],
])('%s=%s is masked', (name, value, shown) => {
  expect(masked(name, value)).toBe(shown.replace('#', `[secret:${name}]`));
});

test('in the environment, only the name or a URL tells a secret', () => {
  expect(masked('GITHUB_SHA', TOKEN, TOKEN, false)).toBe(TOKEN);
  expect(masked('HTTPS_PROXY', 'http://ann:p%40ssw0rd@proxy', 'p@ssw0rd', false)).toBe('[secret:HTTPS_PROXY]');
});

test('a password that is a word is not masked in a path or a longer word', () => {
  const text = String.raw`/srv/shopapp/a.js shopapps "\nshopapp"`;
  expect(masked('PASS', 'shopapp', text)).toBe(String.raw`/srv/shopapp/a.js shopapps "\n[secret:PASS]"`);
});

test("a key's lines are masked however they are indented", () => {
  const key = `-----BEGIN KEY-----\n${TOKEN}a\nb${TOKEN}\n-----END KEY-----`;
  expect(masked('PEM', key, key.replace(/^/gm, '  + '))).not.toContain(TOKEN);
});

test('a value is masked when quoted, encoded or cut short, JSON stays JSON, and masking again changes nothing', () => {
  const value = fc.string({ maxLength: 12 }).map((odd) => TOKEN + odd);
  const property = fc.property(value, fc.integer({ min: 7, max: 24 }), (secret, length) => {
    const mask = maskOf(new Map([[secret, 'T']]));
    const cut = [clip(TOKEN, length), clipStart(secret.replace(/^.*[\s"']/, ''), length)];
    const forms = [secret, encodeURIComponent(secret), cut[0], ...(/[\s"']/.test(secret) ? [] : [cut[1]])];
    for (const form of forms) expect(mask(`got ${form}`)).toMatch(/^got …?\[secret:T\]…?$/);
    const once = mask(JSON.stringify({ said: `is ${secret}` }));
    expect([JSON.parse(once), mask(once)]).toEqual([{ said: 'is [secret:T]' }, once]);
  });
  fc.assert(property, { seed: 20, numRuns: 200 });
});

test('a cut value is masked whether or not a guess at its middle is right', () => {
  expect(masked('T', TOKEN, 'zq_Fx81k… zq_Fx8AA…')).toBe('[secret:T]… [secret:T]…');
});
