// Each host's files in a project. They matter whichever host is running, so no host's code is loaded to tell of them.
import { child, upwards } from '../system/folders.ts';
import { SERVER } from './launcher.ts';
import { CLAUDE_LAYOUT, DEFAULT_HOST, type HostName, LAYOUT } from './layout.ts';

/** A file that holds settings of the user's beside the kit's. */
interface SharedFile {
  /** The dotted keys that the kit depends on. */
  keys: RegExp;
  /** Without this text in it, nothing in the file is the kit's. */
  marker?: string;
}

interface HostFiles {
  /** The file with its hook entries. */
  hooks: string;
  roleFolder: string;
  shared: Record<string, SharedFile>;
  /** The files that set its sandbox's permissions for a project in `dir`. Both are from the repository's root. */
  sandboxSettings(dir: string): string[];
}

export const HOST_FILES: Record<HostName, HostFiles> = {
  codex: {
    hooks: LAYOUT.config,
    roleFolder: LAYOUT.roles,
    shared: {
      [LAYOUT.config]: {
        keys: new RegExp(`^(hooks\\.|mcp_servers\\.${SERVER.name}\\.|features\\..*(hooks|multi_agent)|project_doc_)`),
      },
    },
    sandboxSettings: (dir) => upwards(dir).map((folder) => child(folder, LAYOUT.config)),
  },
  claude: {
    hooks: CLAUDE_LAYOUT.settings,
    roleFolder: CLAUDE_LAYOUT.roles,
    shared: {
      [CLAUDE_LAYOUT.settings]: {
        keys: /^(hooks\.|disableAllHooks|env\.|sandbox\.|(en|dis)abledMcpjsonServers)/,
        marker: LAYOUT.scripts,
      },
      [CLAUDE_LAYOUT.servers]: { keys: new RegExp(`^mcpServers\\.${SERVER.name}\\.`), marker: SERVER.name },
    },
    sandboxSettings: (dir) => [CLAUDE_LAYOUT.settings, CLAUDE_LAYOUT.local].map((name) => child(dir, name)),
  },
};

const ALL = Object.values(HOST_FILES);

export const HOOK_FILES: string[] = ALL.map(({ hooks }) => hooks);
export const ROLE_FOLDERS: string[] = ALL.map(({ roleFolder }) => roleFolder);
export const SHARED_FILES: ReadonlyMap<string, SharedFile> = new Map(
  ALL.flatMap(({ shared }) => Object.entries(shared)),
);

/** All that can decide a check's sandbox where these hosts are installed. The default host's serves where none is. */
export const sandboxSettingsOf = (hosts: HostName[], dir: string): string[] =>
  [...new Set([DEFAULT_HOST, ...hosts])].flatMap((name) => HOST_FILES[name].sandboxSettings(dir));
