// What a branch is held to. All of it comes from commits that the branch did not write, except its waivers.

import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Excuse } from '../config/contract.ts';
import { checksReach } from '../config/lh-toml.ts';
import { changedKeys, findPolicyBlock, type Policy, policyOf, readInstructions } from '../config/policy.ts';
import { commitOf } from '../git/commits.ts';
import { bytesAt, mergeBaseWith, trailersSince } from '../git/merge-base.ts';
import { withTemporaryPath } from '../git/private-folder.ts';
import { repoPath } from '../git/repo-path.ts';
import { pathsBetween } from '../git/trees.ts';
import { HOOK_FILES, sandboxSettingsOf } from '../hosts/files.ts';
import { installedHosts } from '../hosts/hosts.ts';
import type { HostName } from '../hosts/layout.ts';
import { LAYOUT } from '../hosts/layout.ts';
import type { Reach } from '../hosts/sandbox.ts';
import type { Project } from '../project/project.ts';
import { RunStore } from '../project/store.ts';
import { InputError } from '../system/errors.ts';
import { child, upwards, within } from '../system/folders.ts';
import { folded } from '../system/folding.ts';
import { clip, listSome, oneLine } from '../system/text.ts';
import { parseWaiver, TRAILER } from './trailers.ts';

interface CommittedPolicy {
  /** The folder that holds the policy, from the repository's root. */
  dir: string;
  policy: Policy;
  reach: Reach;
  hosts: HostName[];
}

export interface BranchBase extends CommittedPolicy {
  /** As the base has it, and with no run. */
  project: Project;
  /** The merge base. */
  commit: string;
  waivers: (Excuse & { commit: string })[];
  flags: string[];
}

/** The files are read from a copy, by the same code as a working tree's. */
function policyIn(project: Project, commit: string, dir: string): Promise<CommittedPolicy | undefined> {
  return withTemporaryPath(project.repo, 'base', async (root) => {
    for (const name of [LAYOUT.instructions, LAYOUT.settings, ...HOOK_FILES]) {
      mkdirSync(dirname(join(root, name)), { recursive: true });
      writeFileSync(join(root, name), (await bytesAt(project.repo, commit, child(dir, name))) ?? '');
    }
    const text = readInstructions(root);
    if (!findPolicyBlock(text)) return undefined;
    return { dir, policy: policyOf(text), reach: checksReach(root), hosts: installedHosts(root) };
  });
}

/** As with the hooks, the outermost policy counts. */
async function policyAt(project: Project, commit: string): Promise<CommittedPolicy | undefined> {
  for (const dir of upwards(repoPath(project.repo, project.cwd)).reverse()) {
    const found = await policyIn(project, commit, dir).catch((error) => {
      throw error instanceof InputError ? new InputError(`In commit ${commit.slice(0, 8)}: ${error.message}`) : error;
    });
    if (found) return found;
  }
  return undefined;
}

export async function baseOf(project: Project, ref: string): Promise<BranchBase> {
  const { repo } = project;
  const { tip, commit } = await mergeBaseWith(repo, ref);
  const name = clip(oneLine(ref), 80);
  const committed = await policyAt(project, commit);
  const latest = tip === commit ? committed : await policyAt(project, tip).catch(() => undefined);
  if (!committed?.policy.checks.some(({ on }) => on !== 'edit')) {
    const lack = committed ? 'no check in its policy' : `no policy in ${LAYOUT.instructions}`;
    const advice = latest && !committed ? `Merge ${name} into this branch` : `Commit one to ${name}`;
    throw new InputError(`The merge base with ${name}, ${commit.slice(0, 8)}, has ${lack}. ${advice} first.`);
  }
  const outdated = latest ? changedKeys(committed.policy, latest.policy) : [];
  const { waivers, flags } = readWaivers(await trailersSince(repo, tip, TRAILER.waiver));
  const store = new RunStore(join(repo.privateDir, 'verify'));
  return {
    ...{ ...committed, commit, waivers },
    project: { ...project, root: join(repo.root, committed.dir), store },
    flags: [
      ...(outdated.length > 0 ? [`${name} has a newer policy than the merge base (${outdated.join(', ')})`] : []),
      ...flags,
    ],
  };
}

/** The sandbox takes its permissions from the config files on disk, so a branch that brings its own could open it. */
export async function requireBasesSandbox(base: BranchBase): Promise<void> {
  const { commit, dir, project } = base;
  const { repo } = project;
  // A branch that adds or removes a host would choose the sandbox.
  const hosts = [...base.hosts, ...installedHosts(project.root)];
  const head = (await commitOf(repo, 'HEAD')) as string;
  // The folder may be a link, and a disk may fold case.
  const changed = (await pathsBetween(repo, commit, head)).map(folded);
  for (const path of sandboxSettingsOf(hosts, dir)) {
    const [before, after] = await Promise.all([commit, head].map((each) => bytesAt(repo, each, path)));
    if (String(before) === String(after) && !changed.some((name) => within(name, folded(path)))) continue;
    throw new InputError(
      `This branch changes ${path}, which sets the sandbox's permissions. Read that change, and use \`--no-sandbox\` on a throwaway machine.`,
    );
  }
}

function readWaivers(trailers: { commit: string; value: string }[]): Pick<BranchBase, 'waivers' | 'flags'> {
  const waivers: BranchBase['waivers'] = [];
  const flags: string[] = [];
  for (const { commit, value } of trailers) {
    const waiver = parseWaiver(value);
    const what = `commit ${commit.slice(0, 8)}`;
    if (waiver) waivers.push({ ...waiver, commit });
    else flags.push(`a waiver in ${what} is not "subject: reason", and was passed over: ${clip(oneLine(value), 200)}`);
  }
  const named = waivers.map(({ subject, commit }) => `${clip(oneLine(subject), 200)} (${commit.slice(0, 8)})`);
  if (named.length > 0) flags.push(`the branch's own commits waive ${listSome(named, 20)}`);
  return { waivers, flags };
}
