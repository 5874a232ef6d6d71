import { dirname } from 'node:path';
import type { Command } from 'commander';
import { type HostName, LAYOUT } from '../hosts/layout.ts';
import { runningRound } from '../journal/state.ts';
import type { Project } from '../project/project.ts';
import { activeRunner } from '../runner/control.ts';
import { hostTitles } from '../setup/hosts.ts';
import { findRemains, otherInstallations } from '../setup/place.ts';
import { commitUninstall, planUninstall } from '../setup/uninstall.ts';
import { InputError } from '../system/errors.ts';
import { isAlive } from '../system/liveness.ts';
import { advice } from '../system/self.ts';
import { count, indent, lines, listSome, oneLine } from '../system/text.ts';
import { agrees } from './init-questions.ts';
import { changeDiff, changeList, hasTerminal, hostOption } from './setup-output.ts';
import { print } from './terminal.ts';

interface Options {
  host?: HostName;
  yes?: boolean;
  purge?: boolean;
  dryRun?: boolean;
}

function hasLiveRound(project: Project): boolean {
  try {
    const run = project.store.latest();
    const host = run && runningRound(run)?.turn.host;
    return Boolean(host && isAlive(host));
  } catch {
    // A damaged journal must not keep the kit installed.
    return false;
  }
}

async function uninstall({ host, yes, purge = false, dryRun }: Options): Promise<void> {
  const project = await findRemains(process.cwd());
  if (activeRunner(project)) throw new InputError(`An unattended run is at work. End it first: ${advice('stop')}.`);
  if (hasLiveRound(project))
    throw new InputError(`A round is running, and would go unchecked. Let it end, or run ${advice('abandon')}.`);
  const removal = await planUninstall(project, purge, host);
  const { changes, saved, kept, purged, lessons, staying } = removal;
  const forHost = staying.length > 0 ? ` for ${hostTitles(removal.hosts, 'and')}` : '';
  if (changes.every(({ isPrivate }) => isPrivate) && purged.length === 0 && lessons !== 'removed' && !removal.resumes) {
    const others = await otherInstallations(project);
    print(
      oneLine(`The kit is not installed here${forHost}.${others.length > 0 ? ` It is in ${listSome(others)}.` : ''}`),
    );
    return;
  }
  const list = lines(
    removal.resumes && 'finish  an uninstall that was cut short',
    changeList(changes),
    purged.length > 0 && `remove  the record and checkpoints of ${count(purged.length, 'run')}`,
    lessons === 'removed' && 'remove  the lessons',
  );
  if (!dryRun && !yes && !hasTerminal()) {
    throw new InputError('There is no terminal to ask on. Add --yes to uninstall, or --dry-run to see what would go.');
  }
  print(indent(list));
  if (dryRun) return print(`\n${changeDiff(changes)}\n\nA dry run: nothing was changed.`);
  if (!yes && !(await agrees(`Remove lh-codex-kit${forHost}?`, false))) return print('Nothing was changed.');
  const trustProblem = await commitUninstall(project, removal, purge);
  print(
    lines(
      `Removed lh-codex-kit${forHost} from ${oneLine(project.root)}.`,
      staying.length > 0 && `It stays for ${hostTitles(staying, 'and')}.`,
      saved[0] && `Your edits to its files are saved in ${oneLine(dirname(saved[0].path))}.`,
      kept.length > 0 &&
        `The history of ${count(kept.length, 'run')} stays, with ${LAYOUT.state}/. \`uninstall --purge\` deletes it.`,
      lessons === 'kept' && 'The lessons stay. `uninstall --purge` deletes them.',
      lessons === 'shared' && 'The lessons stay, since other worktrees share them. Purge the main checkout last.',
      trustProblem &&
        `Its trust entries are still in Codex's own config.toml, and your own hooks may need a new review with /hooks. ${oneLine(trustProblem)}`,
    ),
  );
}

export function addUninstall(program: Command): void {
  program
    .command('uninstall')
    .description('remove the kit and its trust entries, and keep the run history')
    .addOption(hostOption('remove it for this host alone'))
    .option('-y, --yes', 'do not ask')
    .option('--purge', 'delete the run history, its checkpoints and the lessons too')
    .option('--dry-run', 'show the diff and change nothing')
    .action(uninstall);
}
