// The kit's entries in Claude Code's three JSON files.
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join, relative } from 'node:path';
import { repoPath } from '../../git/repo-path.ts';
import { confiningSettings } from '../../hosts/claude/confinement.ts';
import { CLAUDE_SERVER, CLAUDE_SETTINGS } from '../../hosts/claude/entries.ts';
import { SERVER } from '../../hosts/launcher.ts';
import { CLAUDE_LAYOUT, LAYOUT } from '../../hosts/layout.ts';
import type { Project } from '../../project/project.ts';
import { attempt } from '../../system/errors.ts';
import type { Path, Table } from '../../system/table.ts';
import { isTable, listAt, valueAt } from '../../system/table.ts';
import { type FileEdit, look, lookAt } from '../changes.ts';
import type { Consents } from '../host-setup.ts';
import { appendBlock, cutBlock } from '../splice.ts';
import { projectStyle } from '../style.ts';
import { entriesOf, type JsonFile, UndoNote, withJsonEntries, withoutJsonEntries } from './json-entries.ts';

function isOurs(handler: unknown): boolean {
  const startsLoop = listAt(handler, 'args').some((word) => String(word).includes(`${LAYOUT.scripts}/loop.`));
  return startsLoop || valueAt(handler, ['server']) === SERVER.name;
}

const hookPaths = ({ hooks }: Table): Path[] =>
  Object.keys(isTable(hooks) ? hooks : {}).flatMap((event) =>
    listAt(hooks, event).flatMap((group, at) => {
      const handlers = listAt(group, 'hooks');
      if (handlers.length > 0 && handlers.every(isOurs)) return [['hooks', event, at]];
      return handlers.flatMap((handler, index) => (isOurs(handler) ? [['hooks', event, at, 'hooks', index]] : []));
    }),
  );

/** Claude Code itself notes the user's answer about the server in their own file. */
const approvalPaths = (json: Table): Path[] =>
  ['enabledMcpjsonServers', 'disabledMcpjsonServers'].flatMap((key) =>
    listAt(json, key).flatMap((name, at) => (name === SERVER.name ? [[key, at]] : [])),
  );

export const SETTINGS: JsonFile = {
  name: CLAUDE_LAYOUT.settings,
  wanted: entriesOf(CLAUDE_SETTINGS),
  ownPaths: (json) => [...approvalPaths(json).filter(([key]) => key === 'enabledMcpjsonServers'), ...hookPaths(json)],
};

export const SERVERS: JsonFile = {
  name: CLAUDE_LAYOUT.servers,
  wanted: entriesOf(CLAUDE_SERVER, 2),
  ownPaths: (json) => (valueAt(json, ['mcpServers', SERVER.name]) === undefined ? [] : [['mcpServers', SERVER.name]]),
};

/** Nothing in it says that it is the kit's, so only what a note names is ever taken out. */
const LOCAL: JsonFile = { name: CLAUDE_LAYOUT.local, wanted: [], ownPaths: () => [] };

function notePath({ repo, root }: Project, name: string): string {
  const digest = createHash('sha256')
    .update(repoPath(repo, join(root, name)))
    .digest('hex');
  return join(repo.privateDir, `before-${digest.slice(0, 16)}.json`);
}

/** Whether `init` has changed the user's sandbox settings. */
export const hasConfined = (project: Project): boolean => existsSync(notePath(project, LOCAL.name));

function noteOn(project: Project, name: string) {
  const kept = { ...lookAt(notePath(project, name), name), isPrivate: true };
  return { kept, note: attempt(() => UndoNote.parse(JSON.parse(kept.text ?? ''))) };
}

/** The note is written before the file and removed after it, so that a kill loses nothing. */
function adding(project: Project, file: JsonFile): FileEdit[] {
  const [found, { kept, note: earlier }] = [look(project, file.name), noteOn(project, file.name)];
  const { text, note } = withJsonEntries(file, found.text, earlier, projectStyle(project, SETTINGS.name));
  if (text === found.text) return [];
  return [
    { ...kept, next: JSON.stringify(note) },
    { ...found, next: text },
  ];
}

function removing(project: Project, file: JsonFile): FileEdit[] {
  const [found, { kept, note }] = [look(project, file.name), noteOn(project, file.name)];
  return [
    { ...found, next: withoutJsonEntries(file, found.text, note) },
    { ...kept, next: undefined },
  ];
}

/** All worktrees share this file, so each has lines of its own in it. */
function exclusion({ repo, root }: Project, wanted: boolean): FileEdit {
  const path = join(repo.commonDir, 'info/exclude');
  const found = lookAt(path, relative(root, path));
  const pattern = repoPath(repo, join(root, LOCAL.name)).replace(/[\\*?[]/g, '\\$&');
  const block = `# lh-codex-kit, for ${relative(repo.commonDir, repo.privateDir)}\n/${pattern}\n`;
  const { text = '' } = found;
  const present = [block, block.replaceAll('\n', '\r\n')].find((lines) => text.includes(lines));
  if (wanted === (present !== undefined)) return { ...found, next: found.text };
  if (present === undefined) return { ...found, next: appendBlock(found.text, block) };
  const start = text.indexOf(present);
  return { ...found, next: cutBlock(text, { start, end: start + present.length }) };
}

const STARTED_BELOW = {
  systemMessage:
    "[lh] Off: in a subfolder, Claude Code loads none of the kit's hooks. Start it in the project's own folder.",
  hookSpecificOutput: {
    hookEventName: 'SessionStart',
    additionalContext:
      '[lh] The hooks are off in this subfolder, so nothing is checked. Do not use the loop, and tell the user.',
  },
};

/** Prints its first argument in a folder below an installation. It starts no program. */
const IF_BELOW =
  `d=$CLAUDE_PROJECT_DIR; until [ -d "$d/${LAYOUT.scripts}" ]; do [ -e "$d/.git" -o -z "$d" ] && exit; ` +
  `d=\${d%/*}; done; [ "$d" = "$CLAUDE_PROJECT_DIR" ] || printf %s "$0"`;

/** A worktree needs the git directory closed by its full name, and a subfolder loads no other hook of the kit's. */
const forOtherFolders = (commonDir: string) => ({
  permissions: { deny: [`Edit(/${commonDir})`] },
  hooks: {
    SessionStart: [
      { hooks: [{ type: 'command', command: '/bin/sh', args: ['-c', IF_BELOW, JSON.stringify(STARTED_BELOW)] }] },
    ],
  },
});

function confining(project: Project): FileEdit[] {
  const { root, repo } = project;
  const settings = confiningSettings({ root, commonDir: repo.commonDir });
  // The file at the top of the main checkout also serves its subfolders and linked worktrees.
  const isShared = repo.commonDir === join(root, '.git');
  const now = entriesOf(settings).concat(isShared ? entriesOf(forOtherFolders(repo.commonDir)) : []);
  // A rule for a folder that was on the PATH of another shell is still needed there.
  const earlier = (noteOn(project, LOCAL.name).note?.entries ?? []).filter(
    ({ path, was, value }) => path[0] === 'permissions' && was === undefined && !now.some((one) => one.value === value),
  );
  const changes = adding(project, { ...LOCAL, wanted: [...now, ...earlier] });
  return changes.length > 0 || hasConfined(project) ? [exclusion(project, true), ...changes] : [];
}

/** The hooks come last, once all that they need is there. */
export function entryChanges(project: Project, { sandbox }: Consents): FileEdit[] {
  const freeing = () => (sandbox === false ? [...removing(project, LOCAL), exclusion(project, false)] : []);
  return [...(sandbox ? confining(project) : freeing()), ...adding(project, SERVERS), ...adding(project, SETTINGS)];
}

export const entryRemovals = (project: Project): FileEdit[] => [
  ...removing(project, SETTINGS),
  ...removing(project, SERVERS),
  ...removing(project, { ...LOCAL, ownPaths: approvalPaths }),
  exclusion(project, false),
];
