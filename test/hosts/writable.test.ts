import { writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { sessionMayWrite } from '../../src/hosts/codex/access.ts';
import { scratch } from '../support/scratch.ts';

const PATHS = ['app/a', 'app/ro/a', 'app/rope', 'app/x/.env', 'app/x/.Codex/config.toml', 'app-other/a', 'a'];
const rule = (path, access) => ({ path: { type: 'path', path: resolve(path) }, access });
const managed = (...entries) => ({ type: 'managed', file_system: { type: 'restricted', entries } });
const secrets = { path: { type: 'glob_pattern', pattern: resolve('/r/app/**/*.env') }, access: 'deny' };

test.each([
  ['no sandbox', { type: 'disabled' }, ['app/a', 'app/ro/a', 'app/rope', 'app/x/.env']],
  ['a profile of the user’s', managed(rule('/r/app/ro', 'read'), rule('/r', 'write'), secrets), ['app/a', 'app/rope']],
  ['a read-only session', managed({ path: { type: 'special', value: { kind: 'root' } }, access: 'read' }), []],
  ['permissions that are not on record', undefined, []],
])('with %s, a hook writes for the agent no more than the agent could', (_, profile, writable) => {
  const transcript = join(scratch(), 'transcript.jsonl');
  writeFileSync(
    transcript,
    `${JSON.stringify({ type: 'turn_context', payload: { cwd: '/r/app', permission_profile: profile } })}\n`,
  );
  const mayWrite = sessionMayWrite(transcript, resolve('/r/app'));
  expect(PATHS.filter((path) => mayWrite(resolve('/r', path)))).toEqual(writable);
});
