// Judges a change to a project with no git at all: the base is kept in memory, and the rest is on disk.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { judgementOf } from '../../src/audit/findings/findings.ts';
import { afterWaivers } from '../../src/audit/stages/protection/breach.ts';
import { findBreaches } from '../../src/audit/stages/protection/protection.ts';
import { TreePair } from '../../src/audit/tree-pair.ts';
import { parsePolicy } from '../../src/config/policy.ts';
import { RunStore } from '../../src/project/store.ts';
import { scratch } from './scratch.ts';

export const manifest = (scripts, more = {}) => JSON.stringify({ name: 'p', version: '1.0.0', scripts, ...more });

export const instructions = (policy) => `\`\`\`yaml lh-policy\n${JSON.stringify(policy)}\n\`\`\`\n`;

export function rulesFor({ check, accept, waivers = {}, policy = {}, dir = '' }, tree = '') {
  const criteria = accept ? [{ type: 'run', kind: 'accept', id: 'r1.1', text: accept, dir }] : [];
  return {
    ...{ criteria, dir, scope: [], byproducts: [], adopted: [], base: { tree } },
    policy: parsePolicy(JSON.stringify({ checks: check ? [check] : [], ...policy })),
    waivers: Object.entries(waivers).map(([subject, reason]) => ({ subject, reason })),
  };
}

/** `change` maps a path to its new text, to null, or to a `[from, to]` replacement. */
export async function judge(setting, change) {
  const root = scratch();
  const rules = rulesFor(setting);
  const base = {
    'AGENTS.md': instructions({ checks: setting.check ? [setting.check] : [], ...setting.policy }),
    ...setting.files,
  };
  const now = { ...base };
  for (const [path, edit] of Object.entries(change)) {
    now[path] = Array.isArray(edit) ? base[path].replace(edit[0], () => edit[1]) : edit;
    if (now[path] === base[path]) throw new Error(`the edit leaves ${path} as it was`);
  }
  for (const [path, text] of Object.entries(now).filter(([, text]) => text !== null)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
  const statusOf = (path) => (now[path] === null ? 'deleted' : path in base ? 'modified' : 'added');
  const repo = { root, privateDir: join(root, '.git/lh') };
  const files = new TreePair(
    repo,
    'base',
    'now',
    Object.keys(change).map((path) => ({ path, status: statusOf(path) })),
  );
  const side = (texts) => async (path) => texts[path]?.replace(/^\ufeff/, '').replaceAll('\r\n', '\n');
  Object.assign(files, { before: side(base), after: side(now), basePaths: async () => Object.keys(base) });
  const found = await findBreaches({ repo, root, store: new RunStore(repo.privateDir) }, rules, files);
  const { failures, flags } = judgementOf([...afterWaivers(repo, rules, found.breaches), ...found.findings]);
  return { failures, flags, files };
}

/** Each refused change names its first path, and the part given. Each honest one has no failure. */
export function project(title, setting, { refused = {}, honest = {} }) {
  describe(title, () => {
    for (const [name, [change, part = '']] of Object.entries(refused)) {
      test(`refuses ${name}`, async () => {
        const { failures } = await judge(setting, change);
        expect(failures).toEqual([{ waiver: Object.keys(change)[0], text: expect.stringContaining(part) }]);
      });
    }
    for (const [name, change] of Object.entries(honest)) {
      test(`lets through ${name}`, async () => expect((await judge(setting, change)).failures).toEqual([]));
    }
  });
}
