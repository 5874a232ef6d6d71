import { join } from 'node:path';
import type { Project } from './project.ts';

export const runnerFolder = (project: Project): string => join(project.repo.privateDir, 'runner');

/** The runner that holds it keeps its time of modification current. */
export const leaseFile = (project: Project): string => join(runnerFolder(project), 'lease.json');
