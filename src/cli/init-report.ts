// What `init` says when it is done.
import manifest from '../../package.json' with { type: 'json' };
import { policyOf } from '../config/policy.ts';
import { LAYOUT } from '../hosts/layout.ts';
import type { InitPlan, NextStep } from '../setup/init.ts';
import { advice } from '../system/self.ts';
import { clip, indent, lines, oneLine } from '../system/text.ts';
import { changeDiff, changeList } from './setup-output.ts';
import { paint } from './terminal.ts';

/** The policy's checks, with where each was found. */
function checksReport({ instructions, detected }: InitPlan): string {
  const rows = policyOf(instructions).checks.map(({ run, on }) => {
    const source = detected?.find((check) => check.run === run)?.source;
    const note = on === 'edit' ? 'after each edit' : source && `found in ${source}`;
    return `  ${clip(oneLine(run), 120)}${note ? paint('dim', `  (${note})`) : ''}`;
  });
  return rows.length > 0
    ? lines(`Checks, which you can edit in ${LAYOUT.instructions}:`, ...rows)
    : `No checks: only the contracts' commands will be checked.\nAdd one with ${advice('init --check "COMMAND"')}.`;
}

function headline({ project, changes }: InitPlan): string {
  const kit = `${manifest.name} ${manifest.version}`;
  const where = oneLine(project.root);
  if (changes.length === 0) return `${kit} is up to date in ${where}.`;
  return lines(`${project.installed ? 'Updated' : 'Installed'} ${kit} in ${where}`, indent(changeList(changes)));
}

export const installedReport = (plan: InitPlan): string[] => [headline(plan), checksReport(plan)];

export function dryRunReport(plan: InitPlan): string[] {
  const { changes } = plan;
  const listed = changes.length > 0 ? [changeDiff(changes), indent(changeList(changes))] : [headline(plan)];
  return [...listed, checksReport(plan)];
}

export function nextStepText({ ready, folder, notes }: NextStep): string {
  if (ready.length === 0) {
    return lines(...notes) || `The loop will not run until that is fixed. ${advice('doctor')} looks again.`;
  }
  const programs = ready.map(({ name }) => paint('cyan', `\`${name}\``)).join(' or ');
  const where = folder && ` in ${oneLine(folder)}`;
  return lines(`Next: run ${programs}${where} and give it a task of several steps.`, ...notes);
}
