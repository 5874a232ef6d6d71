import { confirm } from '@clack/prompts';
import type { Command } from 'commander';
import type { Change } from '../git/trees.ts';
import { roundList } from '../journal/state.ts';
import { findProject } from '../project/project.ts';
import { applyRollback, planRollback, planUndo } from '../recovery/rollback.ts';
import type { RollbackPlan } from '../recovery/rollback-plan.ts';
import { activeRunner } from '../runner/control.ts';
import { InputError } from '../system/errors.ts';
import { advice } from '../system/self.ts';
import { count, lines, oneLine } from '../system/text.ts';
import { EXIT, paint, print } from './terminal.ts';

interface Options {
  yes?: boolean;
  dryRun?: boolean;
  undo?: boolean;
  redo?: boolean;
  keepMine?: boolean;
}

const FILES_SHOWN = 40;
const VERBS: Record<Change['status'], string> = { added: 'restore', modified: 'revert ', deleted: 'remove ' };

const warning = (text: string): string => paint('yellow', `Warning: ${oneLine(text)}`);

function preview(
  { target, commit, changes, dropped, regained, warnings, finishes }: RollbackPlan,
  limit: number,
): string {
  const hidden = changes.length - limit;
  return lines(
    finishes && 'A rollback was cut short. This finishes it.',
    paint('bold', `Taking the tree to ${target} (${commit.slice(0, 8)}) changes ${count(changes.length, 'file')}`),
    changes
      .slice(0, limit)
      .map(({ path, status }) => `  ${VERBS[status]}  ${oneLine(path)}`)
      .join('\n'),
    hidden > 0 && paint('dim', `  and ${hidden} more: --dry-run lists them all`),
    dropped.length > 0 && `Takes back ${roundList(dropped)}.`,
    regained.length > 0 && `Brings back ${roundList(regained)}.`,
    ...warnings.map(warning),
  );
}

function parseRound(word: string | undefined, { undo, redo, keepMine }: Options): number | undefined {
  if (keepMine && (undo || redo)) throw new InputError('--keep-mine goes with a rollback, not with --undo or --redo.');
  if ([word !== undefined, undo, redo].filter(Boolean).length > 1) {
    throw new InputError('Give only one of ROUND, --undo and --redo.');
  }
  if (word === undefined) return undefined;
  if (/^\d{1,9}$/.test(word)) return Number(word);
  throw new InputError(`"${oneLine(word)}" is not a round. Give a number from \`status\`, or 0 for the baseline.`);
}

async function agrees({ yours }: RollbackPlan): Promise<boolean> {
  if (!process.stdin.isTTY || !process.stdout.isTTY) {
    throw new InputError('There is no terminal to ask on, so nothing was changed. Add --yes to go ahead.');
  }
  const what = yours.length > 0 ? 'Go ahead, your own changes included?' : 'Go ahead?';
  return (await confirm({ message: `${what} The tree is saved first.`, initialValue: false })) === true;
}

async function rollback(word: string | undefined, options: Options): Promise<void> {
  const round = parseRound(word, options);
  const project = await findProject(process.cwd());
  if (!options.dryRun && activeRunner(project)) {
    throw new InputError(`\`run\` is at work here. End it first with ${advice('stop')}.`);
  }
  const reversal = options.undo ? 'undo' : options.redo && 'redo';
  const plan = await (reversal ? planUndo(project, reversal) : planRollback(project, round, options.keepMine));
  if (plan.empty) {
    const hint = round === undefined && 'To go further back, name a round: `rollback 0` is the baseline.';
    return print(lines(`Nothing to roll back: the tree is at ${plan.target}.`, ...plan.warnings.map(warning), hint));
  }
  print(preview(plan, options.dryRun ? plan.changes.length : FILES_SHOWN));
  if (plan.yours.length > 0 && !reversal && !plan.finishes && !options.keepMine) {
    print('--keep-mine keeps your changes to files that the work taken back did not touch.');
  }
  if (options.dryRun) return print('This was a dry run: nothing was changed.');
  if (!options.yes && !(await agrees(plan))) {
    process.exitCode = EXIT.failed;
    return print('Nothing was changed.');
  }
  const { saved, wayBack, warnings } = await applyRollback(project, plan);
  print(
    lines(
      ...warnings.map(warning),
      `${paint('green', 'Done.')} The tree as it was is saved as commit ${saved}.`,
      `The way back: ${wayBack}`,
    ),
  );
}

export function addRollback(program: Command): void {
  program
    .command('rollback')
    .description('restore the files of a checkpoint, after saving the present ones')
    .argument('[round]', 'a round that passed, or 0 for the baseline (default: the last checkpoint)')
    .option('-y, --yes', 'do not ask')
    .option('--dry-run', 'show what would change, and change nothing')
    .option('--keep-mine', 'carry your own changes over to the checkpoint')
    .option('--undo', 'go back to where you were before the last rollback')
    .option('--redo', 'take back an undo')
    .action(rollback);
}
