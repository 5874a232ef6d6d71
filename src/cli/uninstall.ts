import { dirname } from 'node:path';
import type { Command } from 'commander';
import { type HostName, LAYOUT } from '../hosts/layout.ts';
import { activeRunner } from '../runner/control.ts';
import { hostTitles } from '../setup/hosts.ts';
import { findRemains } from '../setup/place.ts';
import { isNothing, planUninstall } from '../setup/removal.ts';
import { uninstall } from '../setup/uninstall.ts';
import { InputError } from '../system/errors.ts';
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

async function run({ host, yes, purge = false, dryRun }: Options): Promise<void> {
  const project = await findRemains(process.cwd());
  if (activeRunner(project)) throw new InputError(`An unattended run is at work. End it first: ${advice('stop')}.`);
  const removal = await planUninstall(project, purge, host);
  const { changes, saved, kept, purged, lessons, staying, others } = removal;
  const forHost = staying.length > 0 ? ` for ${hostTitles(removal.hosts, 'and')}` : '';
  if (isNothing(removal)) {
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
  const left = await uninstall(project, removal, purge);
  print(
    lines(
      `Removed lh-codex-kit${forHost} from ${oneLine(project.root)}.`,
      staying.length > 0 && `It stays for ${hostTitles(staying, 'and')}.`,
      saved[0] && `Your edits to its files are saved in ${oneLine(dirname(saved[0].path))}.`,
      kept.length > 0 &&
        `The history of ${count(kept.length, 'run')} stays, with ${LAYOUT.state}/. \`uninstall --purge\` deletes it.`,
      lessons === 'kept' && 'The lessons stay. `uninstall --purge` deletes them.',
      lessons === 'shared' && 'The lessons stay, since other worktrees share them. Purge the main checkout last.',
      ...left,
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
    .action(run);
}
