import type { Request } from '../../hosts/codex/app-server.ts';
import { readCatalogue } from '../../hosts/codex/models.ts';
import type { CodexView } from '../../hosts/codex/trust.ts';
import { ROLE } from '../../hosts/layout.ts';
import type { Project } from '../../project/project.ts';
import { listSome } from '../../system/text.ts';
import { look } from '../changes.ts';
import { type Finding, fail, warn } from '../finding.ts';
import { ROLE_NAMES } from '../roles.ts';
import { roleFile, settingsOf } from './role-file.ts';

/** Codex rejects every spawn of a role whose model lacks its effort. A model that it does not list may still exist. */
export async function modelFindings(request: Request, project: Project, { config }: CodexView): Promise<Finding[]> {
  const roles = ROLE_NAMES.map((role) => ({ role, ...settingsOf(role, look(project, roleFile(role)).text) }));
  if (!roles.some(({ model, effort }) => model ?? effort)) return [];
  const { efforts, usual } = await readCatalogue(request);
  return roles.flatMap(({ role, model, effort }) => {
    const name = model ?? config.model ?? usual ?? '';
    const known = efforts.get(name);
    if (model && !known) {
      const text = `Codex does not list ${model}, the model of ${ROLE[role]}. It lists ${listSome([...efforts.keys()], 8)}.`;
      return warn('models', text, `Unless your provider has it, change it with \`init --${role}-model\`.`);
    }
    if (!effort || !known || known.includes(effort)) return [];
    const text = `${name} has no reasoning effort "${effort}", so Codex would not spawn ${ROLE[role]}.`;
    return fail('models', text, `Run \`init --${role}-effort\` with one of: ${known.join(', ')}.`);
  });
}
