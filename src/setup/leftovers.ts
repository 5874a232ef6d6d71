import { readdirSync, realpathSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { LAYOUT } from '../hosts/layout.ts';
import type { Project } from '../project/project.ts';
import { attempt } from '../system/errors.ts';
import { look } from './changes.ts';
import { HOSTS } from './hosts.ts';
import { roleFiles } from './roles.ts';

const TEMPORARY = /^\.?(.+)\.[0-9a-f]{12}\.tmp$/;

function sweep(folder: string, isOurs: (name: string) => boolean): void {
  if (attempt(() => realpathSync.native(folder)) !== folder) return;
  for (const name of attempt(() => readdirSync(folder)) ?? []) {
    const intended = TEMPORARY.exec(name)?.[1];
    if (intended && isOurs(intended)) rmSync(join(folder, name), { force: true });
  }
}

/** Removes the temporary files that a killed process was writing among the project's own. */
export function removeLeftovers(project: Project): void {
  const pathOf = (name: string) => attempt(() => look(project, name).path) ?? join(project.root, name);
  for (const folder of [LAYOUT.scripts, LAYOUT.state]) sweep(dirname(pathOf(`${folder}/any`)), () => true);
  const ofHosts = HOSTS.flatMap(({ files, roles }) => [...Object.keys(files), ...roleFiles(roles)]);
  for (const path of [LAYOUT.instructions, ...ofHosts].map(pathOf)) {
    sweep(dirname(path), (name) => name === basename(path));
  }
}
