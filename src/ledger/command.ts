import { type Pipeline, pathIn, pipelinesIn } from '../system/shell-text/pipelines.ts';
import { type Kind, kindOf } from './programs.ts';
import { type Read, readsOf } from './reads.ts';
import { type Root, rootsOf } from './searches.ts';

const MAX_READS = 32;
const MAX_TARGETS = 16;

/** What a shell command does, as far as its text shows. */
export interface CommandEffects {
  /** That of its weightiest part. */
  kind: Kind;
  reads: Read[];
  /** It prints its reads and nothing else. */
  onlyReads: boolean;
  /** Exit status 0 means that all of it ran. */
  straight: boolean;
  /** All that its output depends on. Undefined if that is not known, as for a test, the clock or the network. */
  roots?: Root[];
  /** The folders that it changes to. */
  folders: string[];
  /** Words that may be files that it modifies. */
  targets: string[];
}

const BY_WEIGHT: Kind[] = ['unknown', 'modification', 'setup', 'test', 'search', 'inspection', 'query'];
const UNKNOWN: CommandEffects = {
  kind: 'unknown',
  reads: [],
  onlyReads: false,
  straight: false,
  folders: [],
  targets: [],
};

export const mayWrite = ({ kind }: CommandEffects): boolean => !['inspection', 'search', 'query'].includes(kind);

function targetsOf({ cwd, stages }: Pipeline): string[] {
  return stages
    .filter((stage) => kindOf(stage) === 'modification')
    .flatMap(({ argv, outputs }) => [...outputs, ...argv.slice(1).filter((word) => /^[^-\n][^\n]{0,255}$/.test(word))])
    .flatMap((word) => pathIn(cwd, word) ?? []);
}

export function classify(text: string, cwd: string): CommandEffects {
  const line = pipelinesIn(text, cwd);
  if (!line || line.pipelines.length === 0) return UNKNOWN;
  const { pipelines, straight, bare, folders } = line;
  const reads = pipelines.map(readsOf);
  if (reads.flat().filter(Boolean).length > MAX_READS) return UNKNOWN;
  const kinds = pipelines.flatMap(({ stages }, at) => (reads[at] ? 'inspection' : stages.map(kindOf)));
  const roots = pipelines.map(rootsOf);
  return {
    kind: BY_WEIGHT.find((kind) => kinds.includes(kind)) ?? 'unknown',
    reads: reads.flatMap((found) => found ?? []),
    onlyReads: reads.every(Boolean),
    straight,
    roots: bare && straight && roots.every(Boolean) ? roots.flatMap((found) => found ?? []) : undefined,
    folders,
    targets: pipelines.flatMap(targetsOf).slice(0, MAX_TARGETS),
  };
}
