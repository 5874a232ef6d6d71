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

/** Oldest first. */
export function loggedCommits(project: Project, id: string): LoggedCommit[] {
  const rows = (ifPresent(() => readFileSync(recordOf(project, id), 'utf8')) ?? '').split('\n').filter(Boolean);
  return rows.map((row) => {
    const [name = '', key = '', commit = '', ...rest] = row.split(' ');
    return { name, key, commit, refused: [], copies: [], ...parseStored<object>(rest.join(' ')) };
  });
}

export function logCommit(project: Project, id: string, { name, key, commit, ...files }: LoggedCommit): void {
  appendFileSync(recordOf(project, id), `\n${name} ${key} ${commit} ${JSON.stringify(files)}`);
}
