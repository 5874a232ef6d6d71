// The commits that were made for each branch of a run. A trailer could not tell: it stays when someone amends a commit.
import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Project } from '../project/project.ts';
import { ifPresent } from '../system/files.ts';
import { parseStored } from '../system/stored-json.ts';

export interface LoggedCommit {
  name: string;
  /** That of the work that it holds. */
  key: string;
  commit: string;
  /** Hidden files whose change it lacks. */
  refused: string[];
  /** The raw paths that its round moved or copied hidden files to. The index does not hide those. */
  copies: string[];
}

const recordOf = ({ store }: Project, id: string) => join(store.folder(id), 'branches.log');

/** The key of a row that tells what work a branch was given, in place of one commit. */
const DELIVERY = '=';

function rowsOf(project: Project, id: string): (LoggedCommit & { holds?: string[] })[] {
  const rows = (ifPresent(() => readFileSync(recordOf(project, id), 'utf8')) ?? '').split('\n').filter(Boolean);
  return rows.map((row) => {
    const [name = '', key = '', commit = '', ...rest] = row.split(' ');
    return { name, key, commit, refused: [], copies: [], ...parseStored<object>(rest.join(' ')) };
  });
}

/** Oldest first. */
export const loggedCommits = (project: Project, id: string): LoggedCommit[] =>
  rowsOf(project, id).filter(({ key }) => key !== DELIVERY);

export function logCommit(project: Project, id: string, { name, key, commit, ...files }: LoggedCommit): void {
  appendFileSync(recordOf(project, id), `\n${name} ${key} ${commit} ${JSON.stringify(files)}`);
}

/** The keys of the work that a branch had when it was last written. Earlier releases logged only the commits. */
export function deliveredKeys(project: Project, id: string, name: string): string[] {
  const rows = rowsOf(project, id).filter((row) => row.name === name);
  return rows.findLast(({ key }) => key === DELIVERY)?.holds ?? rows.map(({ key }) => key);
}

export function logDelivery(project: Project, id: string, name: string, holds: string[]): void {
  appendFileSync(recordOf(project, id), `\n${name} ${DELIVERY} - ${JSON.stringify({ holds })}`);
}
