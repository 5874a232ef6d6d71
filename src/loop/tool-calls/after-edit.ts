import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { earlyWarning } from '../../../templates/edits.ts';
import { TreePair } from '../../audit/tree-pair.ts';
import { snapshot } from '../../git/snapshot.ts';
import { changesBetween } from '../../git/trees.ts';
import type { Answer } from '../../hosts/answer.ts';
import type { ToolCall } from '../../hosts/events.ts';
import type { Host } from '../../hosts/host.ts';
import type { Round, Run } from '../../journal/state.ts';
import type { Project } from '../../project/project.ts';
import { logsPath } from '../../project/project.ts';
import { ifPresent } from '../../system/files.ts';
import { lines } from '../../system/text.ts';
import { roundRules } from '../decide/rules.ts';
import { auditorOf, sessionOf } from '../session/session.ts';
import { adviceOn } from './edit-checks.ts';
import { foreseenBreaches } from './edit-warnings.ts';

export type EditWatcher = (call: ToolCall, run: Run, round: Round) => Promise<Answer>;

/** Looks at the tree after each of one executor's edits, as the audit will at the end. */
export function editWatcher(project: Project, host: Host): EditWatcher {
  const { repo } = project;
  const warned = new Set<string>();
  let lastTree: string | undefined;
  /** What was written before this is not the edit's: a failed round's leftovers, or a check's own output. */
  let since: number | undefined;

  const look: EditWatcher = async (call, run, round) => {
    const began = Date.now();
    const from = since ?? Date.parse(round.startedAt);
    const { tree } = await snapshot(repo, run.base.tree);
    if (tree === lastTree) return {};
    [lastTree, since] = [tree, began];
    const changes = await changesBetween(repo, run.base.tree, tree);
    const edited = changes
      .map(({ path }) => path)
      .filter((path) => {
        const file = join(repo.root, path);
        const stats = ifPresent(() => lstatSync(file));
        return (
          stats?.isFile() && (call.paths.includes(file) || (stats.ctimeMs >= from && !run.byproducts.includes(path)))
        );
      });

    const files = new TreePair(repo, run.base.tree, tree, changes);
    const breaches = (await foreseenBreaches(project, roundRules(run, round), files, edited)).filter(
      ({ path }) => !warned.has(path),
    );

    const checks = run.policy.checks.filter(({ on }) => on === 'edit');
    let advice: string[] = [];
    if (checks.length > 0 && edited.length > 0) {
      const auditor = auditorOf(sessionOf(project, host, call), run, round.turn);
      advice = await adviceOn(auditor, checks, edited, logsPath(project, run), (round.deadline - Date.now()) / 1000);
      since = Date.now();
    }
    for (const { path } of breaches) warned.add(path);
    const warning =
      breaches.length > 0 &&
      earlyWarning(
        breaches.map(({ text }) => text),
        breaches.every(({ waivable }) => waivable),
      );
    return { context: lines(warning, ...advice) || undefined };
  };

  // Calls may come side by side, and each look starts from what the one before it saw.
  let queue: Promise<unknown> = Promise.resolve();
  return (...args) => {
    const answer = queue.then(() => look(...args));
    queue = answer.catch(() => {});
    return answer;
  };
}
