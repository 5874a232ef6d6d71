import { join } from 'node:path';
import { ARTIFACT_LIMITS, type Artifacts, artifactsOf, listed, withArtifacts } from '../../journal/artifacts.ts';
import type { Audit } from '../../journal/results.ts';
import type { Round } from '../../journal/state.ts';
import type { History } from '../../project/store.ts';
import { describeLeftOut } from '../../report/artifacts.ts';
import { labelOf } from '../../report/describe.ts';
import { readBytes } from '../../system/files.ts';
import { Refusal } from './refusal.ts';
import type { ArtifactView, Gallery } from './views.ts';

type Before = (name: string) => ArtifactView['before'];

export const galleryOf = (label: string, artifacts: Artifacts, before: Before = () => null): Gallery => ({
  label,
  files: listed(label, artifacts).map(({ name, bytes, file }) => ({ name, bytes, file, before: before(name) })),
  leftOut: describeLeftOut(artifacts, String),
});

/** Each round words its own `accept` commands, so another command's file of that name is the next best. */
function lastLeft(earlier: Round[], run: string, name: string): ArtifactView['before'] {
  for (const { n, audit } of earlier.toReversed()) {
    const having = withArtifacts(audit?.results).filter(({ artifacts }) =>
      artifacts.files.some((one) => one.name === name),
    );
    const result = having.find((one) => one.run === run) ?? having[0];
    if (result) return { round: n, file: `${result.artifacts.folder}/${name}` };
  }
  return null;
}

/** What each command of an audit left, with the like of each file from the `earlier` rounds. */
export const galleriesOf = ({ results }: Audit, earlier: Round[]): Gallery[] =>
  withArtifacts(results).map((result) =>
    galleryOf(labelOf(result), result.artifacts, (name) => lastLeft(earlier, result.run, name)),
  );

/** `file` may be anything: it must be on the run's record, so it cannot lead out of the folder. */
export function readArtifact({ rounds, entries }: History, logs: string, file: string): Buffer {
  const recorded = [
    ...rounds.flatMap(({ audit }) => artifactsOf(audit?.results)),
    ...entries.flatMap((entry) => (entry.type === 'final-audit' ? artifactsOf(entry.audit.results) : [])),
    ...entries.flatMap((entry) => (entry.type === 'reviewed' ? listed('review', entry.review.artifacts) : [])),
  ];
  if (!recorded.some((one) => one.file === file)) throw new Refusal(404, 'This run has kept no such file.');
  const bytes = readBytes(join(logs, file), ARTIFACT_LIMITS.bytes, 'The file');
  if (!bytes) throw new Refusal(410, 'This file is no longer kept. `prune` removes those of old runs.');
  return bytes;
}
