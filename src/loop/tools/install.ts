// The `install` tool: has each package manager install what its manifest says, with only the user's registries in reach.

import { join, posix } from 'node:path';
import { INSTALL_ANSWER } from '../../../templates/tools.ts';
import { commandIn } from '../../audit/commands.ts';
import { isTestFile } from '../../audit/judge/test-files.ts';
import { readSettings } from '../../config/lh-toml.ts';
import { keep } from '../../git/checkpoints.ts';
import { repoPath } from '../../git/repo-path.ts';
import { snapshot } from '../../git/snapshot.ts';
import { changesBetween } from '../../git/trees.ts';
import { closeRound } from '../../journal/round-end.ts';
import { type Round, type Run, runningRound } from '../../journal/state.ts';
import { logsPath, type Project } from '../../project/project.ts';
import { describeResult } from '../../report/describe.ts';
import { TOOLCHAINS } from '../../toolchains/list.ts';
import { usersRegistries } from '../../toolchains/registries.ts';
import { runUnprobed } from '../../workspace/run/command.ts';
import { withWritableCaches } from '../../workspace/run/packages.ts';
import type { Session } from '../session/session.ts';
import { auditorOf } from '../session/session.ts';

async function block({ repo, store }: Project, run: Run, { n, agent }: Round, tree: string): Promise<string> {
  const saved = await keep(repo, tree, { run: run.id, label: `attempt-${n}`, parent: run.base.commit });
  const ending = { verdict: 'blocked' as const, reasons: [INSTALL_ANSWER.reason], saved, strike: true };
  await store.update(run.id, (now) => ({ events: runningRound(now)?.agent === agent ? closeRound(now, ending) : [] }));
  return INSTALL_ANSWER.blocked;
}

/** For the manifests that the round has changed. With none, for all in the project's folder. */
async function installsFor({ repo, root }: Project, run: Run, tree: string) {
  const changes = await changesBetween(repo, run.base.tree, tree);
  const paths = changes.flatMap(({ path, status }) => (status === 'deleted' || isTestFile(path) ? [] : path));
  const changed = TOOLCHAINS.flatMap((toolchain) =>
    paths
      .filter((path) => toolchain.packages?.manifests.test(path))
      .map((path) => ({ toolchain, dir: join(repo.root, posix.dirname(path)) })),
  );
  const wanted = changed.length > 0 ? changed : TOOLCHAINS.map((toolchain) => ({ toolchain, dir: root }));
  const installs = wanted.flatMap(({ toolchain, dir }) => {
    const found = toolchain.packages?.install({ dir, top: repo.root });
    return found ? { toolchain, ...found } : [];
  });
  return [...new Map(installs.map((one) => [`${one.dir}\0${one.run}`, one])).values()];
}

export async function install(session: Session, run: Run, round: Round): Promise<string> {
  const { project } = session;
  const { tree } = await snapshot(project.repo, run.base.tree);
  const { install: allowed, loopback } = readSettings(project.root);
  if (round.contract.investigate) return INSTALL_ANSWER.notNow;
  if (!allowed) return block(project, run, round, tree);
  const done: string[] = [];
  for (const { toolchain, dir, run: command } of await installsFor(project, run, tree)) {
    const hosts = [...usersRegistries(toolchain), ...(allowed === true ? [] : allowed)];
    const auditor = {
      ...auditorOf(session, run, round.turn),
      sandbox: session.sandbox({ network: false, hosts, loopback }),
    };
    const script = withWritableCaches(project, toolchain, dir, command);
    const result = await runUnprobed(auditor, commandIn(repoPath(project.repo, dir), run.policy, script));
    if (result.outcome !== 'pass') {
      const log = `${logsPath(project, run)}/${result.log}`;
      return INSTALL_ANSWER.failed(command, describeResult(result), result.excerpt, result.refused ?? [], log);
    }
    done.push(command);
  }
  return done.length > 0 ? INSTALL_ANSWER.done(done) : INSTALL_ANSWER.nothing;
}
