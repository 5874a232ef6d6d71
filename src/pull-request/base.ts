// What a branch is held to. All of it comes from commits that the branch did not write, except its waivers.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Excuse } from '../config/contract.ts';
import { changedKeys, findPolicyBlock, type Policy, policyOf, readInstructions } from '../config/policy.ts';
import { commitOf } from '../git/commits.ts';
import { bytesAt, mergeBaseWith, trailersSince } from '../git/merge-base.ts';
import { pathsBetween } from '../git/trees.ts';
import { type HostName, installedHosts } from '../hosts/hosts.ts';
import { CLAUDE_LAYOUT, LAYOUT } from '../hosts/layout.ts';
import { networkAllowed, type Project, repoPath } from '../project/project.ts';
import { RunStore } from '../project/store.ts';
import { InputError } from '../system/errors.ts';
import { temporaryName } from '../system/files.ts';
import { child, upwards, within } from '../system/folders.ts';
import { folded } from '../system/folding.ts';
import { clip, listSome, oneLine } from '../system/text.ts';
import { parseWaiver, TRAILER } from './trailers.ts';

interface Settings {
  /** The folder that holds the policy, from the repository's root. */
  dir: string;
  policy: Policy;
  network: boolean;
  hosts: HostName[];
}

export interface BranchBase extends Settings {
  /** As the base has it, and with no run. */
  project: Project;
  /** The merge base. */
  commit: string;
  waivers: (Excuse & { commit: string })[];
  flags: string[];
}

/** As with the hooks, the outermost policy counts. The files are read from a copy, by the same code as ever. */
async function settingsAt(project: Project, commit: string): Promise<Settings | undefined> {
  const { repo } = project;
  for (const dir of upwards(repoPath(repo, project.cwd)).reverse()) {
    const root = temporaryName(join(repo.privateDir, 'base'));
    try {
      for (const name of [LAYOUT.instructions, LAYOUT.settings, LAYOUT.config, CLAUDE_LAYOUT.settings]) {
        mkdirSync(dirname(join(root, name)), { recursive: true });
        writeFileSync(join(root, name), (await bytesAt(repo, commit, child(dir, name))) ?? '');
      }
      const text = readInstructions(root);
      if (!findPolicyBlock(text)) continue;
      return {
        dir,
        policy: policyOf(text),
        network: networkAllowed({ ...project, root }),
        hosts: installedHosts(root),
      };
    } catch (error) {
      throw error instanceof InputError ? new InputError(`In commit ${commit.slice(0, 8)}: ${error.message}`) : error;
    } finally {
      rmSync(root, { recursive: true, force: true });
    }
  }
  return undefined;
}

export async function baseOf(project: Project, ref: string): Promise<BranchBase> {
  const { repo } = project;
  const { tip, commit } = await mergeBaseWith(repo, ref);
  const name = clip(oneLine(ref), 80);
  const settings = await settingsAt(project, commit);
  const latest = tip === commit ? settings : await settingsAt(project, tip).catch(() => undefined);
  if (!settings?.policy.checks.some(({ on }) => on !== 'edit')) {
    const lack = `${settings ? 'no check in its policy' : `no policy in ${LAYOUT.instructions}`}`;
    const mend = latest && !settings ? `Merge ${name} into this branch` : `Commit one to ${name}`;
    throw new InputError(`The merge base with ${name}, ${commit.slice(0, 8)}, has ${lack}. ${mend} first.`);
  }
  const outdated = latest ? changedKeys(settings.policy, latest.policy) : [];
  const { waivers, flags } = readWaivers(await trailersSince(repo, tip, TRAILER.waiver));
  const store = new RunStore(join(repo.privateDir, 'verify'));
  return {
    ...{ ...settings, commit, waivers },
    project: { ...project, root: join(repo.root, settings.dir), store },
    flags: [
      ...(outdated.length > 0 ? [`${name} has a newer policy than the merge base (${outdated.join(', ')})`] : []),
      ...flags,
    ],
  };
}

/** Claude Code's count only where it is a host. A branch that adds or removes that host would choose the sandbox. */
function sandboxFiles({ project, dir, hosts }: BranchBase): string[] {
  const hasClaude = [...hosts, ...installedHosts(project.root)].includes('claude');
  return [
    ...upwards(dir).map((folder) => child(folder, LAYOUT.config)),
    ...(hasClaude ? [CLAUDE_LAYOUT.settings, CLAUDE_LAYOUT.local] : []).map((name) => child(dir, name)),
  ];
}

/** The sandbox takes its permissions from the config files on disk, so a branch that brings its own could open it. */
export async function requireBasesSandbox(base: BranchBase): Promise<void> {
  const { commit } = base;
  const { repo } = base.project;
  const head = (await commitOf(repo, 'HEAD')) as string;
  // The folder may be a link, and a disk may fold case.
  const changed = (await pathsBetween(repo, commit, head)).map(folded);
  for (const path of sandboxFiles(base)) {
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
