// The user's trust in the project and in the kit's hooks, which Codex keeps in the user's own config.toml.
import { basename, join } from 'node:path';
import { type Request, withAppServer } from '../../hosts/codex/app-server.ts';
import { instructionsIn } from '../../hosts/codex/instructions.ts';
import { type CodexView, type Edit, editUserConfig, placeIn, projectTrust, readView } from '../../hosts/codex/trust.ts';
import { SERVER } from '../../hosts/launcher.ts';
import { LAYOUT } from '../../hosts/layout.ts';
import type { Project } from '../../project/project.ts';
import { InputError, messageOf } from '../../system/errors.ts';
import { lines, listSome, oneLine } from '../../system/text.ts';
import { applyChanges, differs, type FileEdit, type Undo } from '../changes.ts';
import { mainCheckout } from '../checkouts.ts';
import { ok } from '../finding.ts';
import type { AskConsent, Consents, Installation } from '../host-setup.ts';
import { readReceipt, receiptChange } from '../receipt.ts';
import { carryTrust, WRITTEN, writtenPlaces } from './handlers.ts';
import { linksTo } from './links.ts';
import { configIn, hasOwnHooks, hooksConfig, hooksFile, trustFolders } from './place.ts';
import { forgetTrustMoves, hasTrustMoves, makeTrustMoves, noteTrustMoves } from './trust-moves.ts';

export const viewOf = ({ root }: Project): Promise<CodexView> =>
  withAppServer(root, (request) => readView(request, root));

/** Those of the hooks that Codex lists which are the kit's, exactly as this release writes them. */
export function ownHooks(project: Project, view: CodexView): CodexView['hooks'] {
  const [file, places] = [hooksFile(project), writtenPlaces(hooksConfig(project))];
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

/** What else a project's trust lets Codex load. */
function trustAlsoEnables({ root }: Project): string {
  const servers = Object.keys(configIn(root).mcp_servers ?? {}).filter((name) => name !== SERVER.name);
  const named = servers.length > 0 ? `: ${oneLine(listSome(servers, 10))}` : ' (there are none now)';
  return `Codex loads all of a trusted project's config, MCP servers included${named}.`;
}

export async function askTrust(
  project: Project,
  given: Consents,
  changes: FileEdit[],
  ask: AskConsent,
): Promise<Consents> {
  if (given.trust !== undefined) return {};
  const view = await viewOf(project);
  const decision = projectTrust(view.config, trustFolders(project));
  const trusted = ownHooks(project, view).filter(({ trustStatus }) => trustStatus === 'trusted');
  const isSettled = trusted.length === WRITTEN.length && !changes.some(({ name }) => name === LAYOUT.config);
  if (isSettled || decision?.trusted === false) return {};
  const explanation = lines(
    'Codex skips hooks until you trust them. They run outside its sandbox,',
    `from ${LAYOUT.scripts}, and run your checks inside it. No other hook gets trusted.`,
    !decision && trustAlsoEnables(project),
  );
  const question = `Trust ${decision ? '' : 'this project and '}the kit's ${WRITTEN.length} hooks?`;
  return { trust: await ask(explanation, question), isTrustExplained: true };
}

/** Stops trusting a project, and leaves any other setting that the user has for it. */
function distrust(folder: string, { user }: CodexView): Edit {
  const others = Object.keys(user.projects?.[folder] ?? {}).filter((key) => key !== 'trust_level');
  return [['projects', folder, ...(others.length > 0 ? ['trust_level'] : [])], null];
}

/** Notes which project `uninstall` must stop trusting. Trust given from a linked worktree is the main checkout's. */
function noteTrusted(project: Project, trusted: string | undefined): Undo {
  const { repo } = project;
  const owner = hasOwnHooks(project) ? repo : { privateDir: join(repo.commonDir, basename(repo.privateDir)) };
  return applyChanges([receiptChange(owner, { ...readReceipt(owner), trusted })].filter(differs));
}

/** Codex reads one file of instructions in a folder, so a new AGENTS.md would silence the one that it reads now. */
function requireNothingHidden({ root }: Project, { config }: CodexView): void {
  // An untrusted project's own setting is not in Codex's view yet.
  const name = instructionsIn(root, { ...config, ...configIn(root) })?.name;
  if (!name || name.startsWith('AGENTS.')) return;
  throw new InputError(
    `Codex reads ${name} here (project_doc_fallback_filenames), and a new ${LAYOUT.instructions} would hide it. ` +
      `Make ${LAYOUT.instructions} a link to ${name} or a copy of it, then try again.`,
  );
}

async function install(request: Request, installation: Installation, write: () => Promise<Undo>): Promise<Undo> {
  const { project, consents, found } = installation;
  const [view, before] = [await readView(request, project.root), hooksConfig(project)];
  requireNothingHidden(project, view);
  const folder = mainCheckout(project);
  // The user's own decision on the project stands.
  const trustsProject = consents.trust && !projectTrust(view.config, trustFolders(project));
  const undoNote = trustsProject ? noteTrusted(project, folder) : undefined;
  const undoFiles = await write().catch((error) => {
    undoNote?.();
    throw error;
  });
  const undo = () => {
    undoFiles();
    undoNote?.();
  };
  try {
    if (trustsProject) await editUserConfig(request, [[['projects', folder, 'trust_level'], 'trusted']]);
    const listed = await readView(request, project.root);
    const carried = carryTrust(hooksFile(project), before, hooksConfig(project), view.user.hooks?.state ?? {});
    const linked = consents.trust ? (await hooksThroughLinks(request, project)).flatMap(({ hooks }) => hooks) : [];
    // A record that is about to be moved or dropped no longer gives the trust that the listing shows.
    const granted = (consents.trust ? [...ownHooks(project, listed), ...linked] : [])
      .filter(({ trustStatus }) => trustStatus !== 'trusted' || carried.length > 0)
      .map(({ key, currentHash }): Edit => [['hooks', 'state', key, 'trusted_hash'], currentHash]);
    await editUserConfig(request, [...carried, ...granted]);
  } catch (error) {
    undo();
    if (trustsProject) await editUserConfig(request, [distrust(folder, view)]).catch(() => {});
    throw new InputError(`${messageOf(error)}\nNothing was changed.`);
  }
  if (trustsProject && !consents.isTrustExplained) {
    found(ok('project', `This project is now trusted. ${trustAlsoEnables(project)}`));
  }
  return undo;
}

export const commitWithTrust = (installation: Installation, write: () => Promise<Undo>): Promise<Undo> =>
  withAppServer(installation.project.root, async (request) => {
    const { project, changes } = installation;
    await noteTrustMoves(request, project, changes);
    return install(request, installation, write).finally(() => forgetTrustMoves(project));
  });

export const hasTrustLeft = (project: Project, isLast: boolean): boolean =>
  hasTrustMoves(project) || (isLast && readReceipt(project.repo).trusted !== undefined);

/** That Codex cannot be asked is no reason to keep the kit. */
export async function prepareDistrust(project: Project, changes: FileEdit[], isLast: boolean) {
  if (!hasOwnHooks(project)) return async () => undefined;
  const problemOf = (work: (request: Request) => Promise<void>) =>
    withAppServer(project.root, work).then(() => undefined, messageOf);
  const unnoted = await problemOf((request) => noteTrustMoves(request, project, changes));
  return async () => {
    const problem = await problemOf(async (request) => {
      if (unnoted) await noteTrustMoves(request, project, changes);
      await makeTrustMoves(request, project);
      const view = await readView(request, project.root);
      const { trusted } = readReceipt(project.repo);
      if (!isLast || !trusted) return;
      if (view.user.projects?.[trusted]?.trust_level === 'trusted')
        await editUserConfig(request, [distrust(trusted, view)]);
      noteTrusted(project, undefined);
    });
    return (
      problem &&
      `Its trust entries are still in Codex's own config.toml, and your own hooks may need a new review with /hooks. ${oneLine(problem)}`
    );
  };
}
