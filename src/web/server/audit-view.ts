import { type Artifacts, listed, withArtifacts } from '../../journal/artifacts.ts';
import type { CommandResult } from '../../journal/results.ts';
import { describeLeftOut } from '../../report/artifacts.ts';
import type { AuditReport } from '../../report/audit.ts';
import { describeResult, labelOf } from '../../report/describe.ts';
import type { RoundReport } from '../../report/round.ts';
import { capitalised, clip } from '../../system/text.ts';
import { loadTests } from '../../workspace/results/lists.ts';
import { isFailing, titleOf } from '../../workspace/results/tests.ts';

export interface ArtifactView {
  name: string;
  bytes: number;
  /** What to ask the server for. */
  file: string;
  /** The file of the same name from the latest earlier round that left one. */
  before: { round: number; file: string } | null;
}

/** What one command or one review left. */
export interface Gallery {
  label: string;
  files: ArtifactView[];
  leftOut: string;
}

export interface CommandView {
  label: string;
  run: string;
  passed: boolean;
  outcome: string;
  ms: number | null;
  log: string;
}

export interface AuditView
  extends Pick<AuditReport, 'verdict' | 'reasons' | 'failures' | 'flags' | 'facts' | 'outcome' | 'failing'> {
  commands: CommandView[];
  galleries: Gallery[];
}

const MAX_FAILING = 5000;

type Before = (name: string) => ArtifactView['before'];

export const galleryOf = (label: string, artifacts: Artifacts, before: Before = () => null): Gallery => ({
  label,
  files: listed(label, artifacts).map(({ name, bytes, file }) => ({ name, bytes, file, before: before(name) })),
  leftOut: describeLeftOut(artifacts, String),
});

/** Each round words its own `accept` commands, so another command's file of that name is the next best. */
function lastLeft(earlier: RoundReport[], run: string, name: string): ArtifactView['before'] {
  for (const { n, audit } of earlier.filter(({ countsAs }) => countsAs !== 'rolled-back').reverse()) {
    const having = withArtifacts(audit?.results).filter(({ artifacts }) =>
      artifacts.files.some((one) => one.name === name),
    );
    const result = having.find((one) => one.run === run) ?? having[0];
    if (result) return { round: n, file: `${result.artifacts.folder}/${name}` };
  }
  return null;
}

function allFailing({ results }: AuditReport, logs: string): string[] {
  const failing = results.flatMap((result) => (result.tests?.failed ? loadTests(logs, result).filter(isFailing) : []));
  return [...new Set(failing.map((test) => clip(titleOf(test), 200)))].slice(0, MAX_FAILING);
}

/** A command that was tried twice has two logs, and so two rows. */
function commandViews(result: CommandResult): CommandView[] {
  const { run, ms, log, retried } = result;
  const [label, passed] = [labelOf(result), result.outcome === 'pass'];
  const last = { label, run, passed, outcome: describeResult(result), ms, log };
  if (!retried) return [last];
  return [{ label, run, passed: false, outcome: 'first try', ms: null, log: retried.log }, last];
}

/** `logs` has each command's whole list of tests. A file is shown beside its like from the `earlier` rounds. */
export function auditView(audit: AuditReport, logs: string, earlier: RoundReport[] = []): AuditView {
  const { verdict, reasons, results, failures, flags, facts, outcome } = audit;
  return {
    ...{ verdict, reasons, failures, flags, facts },
    outcome: outcome && capitalised(outcome),
    commands: results.flatMap(commandViews),
    galleries: withArtifacts(results).map((result) =>
      galleryOf(labelOf(result), result.artifacts, (name) => lastLeft(earlier, result.run, name)),
    ),
    failing: allFailing(audit, logs),
  };
}
