// Making a plan's changes together with the changes to the user's trust that go with them.

import { access, constants } from 'node:fs/promises';
import { join } from 'node:path';
import { recordingInstall } from '../../audit/installation.ts';
import { securePrivateFolder } from '../../git/private-folder.ts';
import { type Request, withAppServer } from '../../hosts/codex/app-server.ts';
import { codexHome } from '../../hosts/codex/instructions.ts';
import { type CodexView, type Edit, editUserConfig, placeIn, projectTrust, readView } from '../../hosts/codex/trust.ts';
import type { Project } from '../../project/project.ts';
import { codeOf, InputError, messageOf } from '../../system/errors.ts';
import { applyChanges, type Change, differs } from '../changes.ts';
import { installReceipts, requireNothingHidden } from '../install.ts';
import { removeLeftovers } from '../leftovers.ts';
import { linksTo } from '../links.ts';
import { configIn, hooksFile, hooksHome, mainCheckout, trustFolders } from '../place.ts';
import { hasCurrentEntries } from './config-file.ts';
import { carryTrust, writtenPlaces } from './handlers.ts';
import { forgetTrustMoves, noteTrustMoves } from './trust-moves.ts';

export const viewOf = ({ root }: Project, dir = root): Promise<CodexView> =>
  withAppServer(dir, (request) => readView(request, dir));

/** Those of the hooks that Codex lists which are the kit's, exactly as a release has written them. */
export function ownHooks(project: Project, view: CodexView): CodexView['hooks'] {
  const [file, places] = [hooksFile(project), writtenPlaces(configIn(hooksHome(project)))];
  return view.hooks.filter(({ key }) => places.includes(placeIn(file, key) ?? ''));
}

/** The kit's hooks as Codex lists them for each link by which the user comes to the project. */
export async function hooksThroughLinks(
  request: Request,
  project: Project,
): Promise<{ link: string; hooks: CodexView['hooks'] }[]> {
  const found = [];
  for (const link of await linksTo(request, project)) {
    found.push({ link, hooks: ownHooks(project, await readView(request, link)) });
  }
  return found;
}

/** Whether trust in new hook entries would count: the user's config can be written, and does not distrust the project. */
export async function mayGrantTrust(project: Project): Promise<boolean> {
  if (!project.installed || hasCurrentEntries(configIn(project.root))) return true;
  const file = join(codexHome(), 'config.toml');
  const isLocked = await access(file, constants.W_OK).then(
    () => false,
    (error) => codeOf(error) !== 'ENOENT',
  );
  return !isLocked && projectTrust((await viewOf(project)).config, trustFolders(project))?.trusted !== false;
}

/** Trusts the project, unless the user has decided on it already. */
function projectEdits(project: Project, view: CodexView): Edit[] {
  if (projectTrust(view.config, trustFolders(project))) return [];
  return [[['projects', mainCheckout(project), 'trust_level'], 'trusted']];
}

/** Stops trusting a project, and leaves any other setting that the user has for it. */
export function distrust(folder: string, { user }: CodexView): Edit {
  const others = Object.keys(user.projects?.[folder] ?? {}).filter((key) => key !== 'trust_level');
  return [['projects', folder, ...(others.length > 0 ? ['trust_level'] : [])], null];
}

export interface Installed {
  /** What Codex sees now. */
  view: CodexView;
  /** Whether the project was not trusted before. */
  opened: boolean;
}

async function install(request: Request, project: Project, changes: Change[], trust: boolean): Promise<Installed> {
  const [view, before] = [await readView(request, project.root), configIn(hooksHome(project))];
  requireNothingHidden(project, view.config);
  const opening = trust ? projectEdits(project, view) : [];
  const opened = opening.length > 0;
  const undo = applyChanges(
    [...installReceipts(project, opened ? mainCheckout(project) : undefined), ...changes].filter(differs),
  );
  try {
    await editUserConfig(request, opening);
    const listed = await readView(request, project.root);
    const carried = carryTrust(hooksFile(project), before, configIn(hooksHome(project)), view.user.hooks?.state ?? {});
    const linked = trust ? (await hooksThroughLinks(request, project)).flatMap(({ hooks }) => hooks) : [];
    // A record that is about to be moved or dropped no longer gives the trust that the listing shows.
    const granted = (trust ? [...ownHooks(project, listed), ...linked] : [])
      .filter(({ trustStatus }) => trustStatus !== 'trusted' || carried.length > 0)
      .map(({ key, currentHash }): Edit => [['hooks', 'state', key, 'trusted_hash'], currentHash]);
    await editUserConfig(request, [...carried, ...granted]);
    securePrivateFolder(project.repo);
    return { view: await readView(request, project.root), opened };
  } catch (error) {
    undo();
    if (opened) await editUserConfig(request, [distrust(mainCheckout(project), view)]).catch(() => {});
    throw new InputError(`${messageOf(error)}\nNothing was changed.`);
  }
}

/** If any step fails, the files and the project's trust are as they were. */
export function commitInstall(project: Project, changes: Change[], trust: boolean): Promise<Installed> {
  removeLeftovers(project);
  const work = () =>
    withAppServer(project.root, async (request) => {
      await noteTrustMoves(request, project, changes);
      return install(request, project, changes, trust).finally(() => forgetTrustMoves(project));
    });
  return changes.length > 0 ? recordingInstall(project.repo, project.root, work) : work();
}

/** For changes that have no bearing on Codex's trust, or a machine without Codex. */
export async function commitFiles(project: Project, changes: Change[]): Promise<void> {
  removeLeftovers(project);
  const all = [...installReceipts(project), ...changes].filter(differs);
  await recordingInstall(project.repo, project.root, () => applyChanges(all));
  securePrivateFolder(project.repo);
}
