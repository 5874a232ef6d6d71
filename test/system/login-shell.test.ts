import { delimiter } from 'node:path';
import { expect, test } from 'vitest';
import { withLoginFolders } from '../../src/system/login-shell.ts';

test.each([
  [
    "a version manager's folder comes before the system's",
    '/usr/bin:/bin',
    '/nvm/22:/usr/bin',
    '/nvm/22:/usr/bin:/bin',
  ],
  ['an activated environment stays first', '/app/.venv:/usr/bin', '/shims:/usr/bin', '/app/.venv:/shims:/usr/bin'],
  [
    'so does a version that the user chose',
    '/nvm/18:/cargo:/usr/bin',
    '/nvm/22:/cargo:/usr/bin',
    '/nvm/18:/nvm/22:/cargo:/usr/bin',
  ],
  ["the session's order holds", '/b:/a:/usr/bin', '/new:/a:/b:/usr/bin', '/new:/b:/a:/usr/bin'],
  ['what the profile appends comes last', '/usr/bin:/own', '/usr/bin:/go', '/usr/bin:/own:/go'],
  ['an empty entry does not bring in the current folder', '/usr/bin', ':/usr/bin:', '/usr/bin'],
])('%s', (_, session, login, expected) => {
  const folders = (path) => path.split(':');
  expect(withLoginFolders(folders(session), folders(login).join(delimiter))).toEqual(folders(expected));
});
