// A compaction that one script can play on both the fake host and Codex.
import { type Reply, type Script, say } from '../model.ts';
import { COMPACTION } from './session.ts';

/** The thread is compacted here. The reply before it must be a tool call. */
export const compaction: Reply = ({ host }) => (host === 'fake' ? COMPACTION : say('A summary.'));

/** Codex compacts once a response reports too many tokens, and then asks the model for the summary. */
export function withCompactions<T extends Script & { config?: object }>(script: T): T {
  return {
    ...script,
    config: { ...script.config, model_auto_compact_token_limit: 50_000 },
    tokens: ({ role, index, turn }) =>
      (role === 'root' ? script.root : script.children?.[index])?.[turn + 1] === compaction ? 60_000 : 10,
  };
}
