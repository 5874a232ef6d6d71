import { spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import type { Origin } from '../../hosts/events.ts';
import { type Session, sessionOf } from '../../loop/session/session.ts';
import type { Project } from '../../project/project.ts';
import { identify } from '../../system/liveness.ts';
import type { Cast } from './cast.ts';

/** A hidden file may still open, as a device. */
const READ = 'fs.fstatSync(fs.openSync(process.argv[1])).isFile() || process.exit(1)';

/** Where the events of the manager `id` would come from, if it had hooks. */
export function originOf(id: string): Origin {
  return { hook: 'run', session: id, turn: id, agent: null, transcript: null };
}

/** The session of one outside manager. It has a host's sandbox, and lives as long as this process. */
export function outsideSession(project: Project, cast: Cast, halted: AbortSignal): Session {
  const hosts = sessionOf(project, cast.host, originOf(randomUUID()));
  const { name } = cast.manager;
  return {
    ...hosts,
    turn: { ...hosts.turn, host: identify(process.pid), unattended: true, agent: name },
    unattended: true,
    // No transcript tells what is hidden, so the sandbox itself is asked.
    mayRead(path) {
      const confine = hosts.sandbox();
      const [program = '', ...args] = (confine.fallback ?? confine)([process.execPath, '-e', READ, path]);
      return spawnSync(program, args, { cwd: project.cwd, stdio: 'ignore', timeout: 30_000 }).status === 0;
    },
    began: Date.now(),
    halted,
  };
}
