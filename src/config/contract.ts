import { CONTRACT_FILE } from '../hosts/layout.ts';
import type { Listed } from '../plan/managers-list.ts';
import { InputError } from '../system/errors.ts';
import { oneLine } from '../system/text.ts';
import { closesIn, planIn } from './contract-plan.ts';
import { REMEMBER_BYTES, sizeOf } from './remember.ts';
import { type Field, readYaml } from './yaml-reader.ts';

/** A command that must exit 0, or a statement that the reviewer must find true. */
export interface Condition {
  type: 'run' | 'judge';
  text: string;
}

export interface Excuse {
  /** A path, a glob or a test's name in a waiver; a criterion's id in a retirement. */
  subject: string;
  reason: string;
}

export interface Contract {
  goal?: string;
  replaces: boolean;
  done: Condition[];
  step: string;
  /** The step is a question, to be answered with no change to the tree. There is no `accept` then. */
  investigate?: true;
  accept: Condition[];
  scope: string[];
  context: string[];
  /** Facts for every later agent of the run. They are the manager's claims. */
  remember?: string[];
  waivers: Excuse[];
  retire: Excuse[];
  /** `verified`: the work since the last checkpoint is set aside first. Absent means `current`. */
  from?: 'current' | 'verified';
  /** The manager's list of what remains. Absent leaves the list as it is. */
  plan?: Listed[];
  planFile?: string;
  /** Items of the plan, each by its id or its text. */
  closes?: string[];
  /** The final audit starts when this round passes. */
  last?: true;
  /** The message of the round's commit. */
  commit?: string;
}

/** How the manager ends its turn. */
export interface Exit {
  stop: 'done' | 'blocked' | 'ask';
  why: string;
  retire: Excuse[];
  waivers: Excuse[];
}

const STEP_KEYS = ['goal', 'replaces', 'done', 'step', 'accept', 'scope', 'context', 'may_change', 'from'] as const;
export const CONTRACT_KEYS = [
  ...STEP_KEYS,
  'investigate',
  'remember',
  'plan',
  'plan_file',
  'closes',
  'last',
  'commit',
  'retire',
  'stop',
  'why',
] as const;

function conditions(list?: Field): Condition[] {
  return (list?.items() ?? []).flatMap((item): Condition[] => {
    if (!item.isMap) return [{ type: 'run', text: item.command() }];
    const { run, judge } = item.fields(['run', 'judge']);
    if (!run && !judge) item.fail('has an entry with neither `run` nor `judge`.');
    return [
      ...(run ? [{ type: 'run', text: run.command() } as const] : []),
      ...(judge ? [{ type: 'judge', text: judge.text() } as const] : []),
    ];
  });
}

function excuses(field: Field | undefined, expected: string): Excuse[] {
  return (field?.items() ?? [])
    .flatMap((item) => item.entries(expected))
    .map((entry) => ({ subject: entry.name, reason: entry.isEmpty ? entry.fail('needs a reason.') : entry.text() }));
}

const waiversIn = (field?: Field) => excuses(field, '"path, glob or test name": reason');

function paths(list?: Field): string[] {
  return (list?.items() ?? []).flatMap((item) => item.word().split('\n')).map((path) => path.trim());
}

/** A list, or a text. In a text, each line with a bullet starts a fact. */
function facts(list: Field): string[] {
  const found = list
    .items()
    .flatMap((item) => item.verbatim().split(/^\s*[-*] /m))
    .flatMap((fact) => oneLine(fact) || []);
  if (sizeOf(found) > REMEMBER_BYTES) {
    list.fail(`is over ${REMEMBER_BYTES / 1024} KB. Give only the new facts, or name a file that has them.`);
  }
  return found;
}

/** `commit: feat: add a cart` is no YAML, and can mean only one thing. */
const quotingSubject = (yaml: string): string =>
  yaml.replace(/(?<=^commit: +)\w.*: .*/m, (subject) => JSON.stringify(subject));

export function parseContract(yaml: string): Contract {
  const root = readYaml(quotingSubject(yaml), CONTRACT_FILE);
  const fields = root.fields(CONTRACT_KEYS);
  (fields.stop ?? fields.why)?.fail('ends a turn and has no place beside a step. Write one or the other.');
  const { investigate } = fields;
  const closes = closesIn(fields.closes);
  const work = investigate && (fields.step ?? fields.accept ?? fields.may_change ?? (closes && fields.closes));
  work?.fail('has no place beside `investigate`, which changes nothing. Write one or the other.');
  const contract: Contract = {
    goal: fields.goal?.text(),
    replaces: fields.replaces?.flag() ?? false,
    done: conditions(fields.done),
    step: (investigate ?? fields.step)?.text() ?? root.fail('`step` is missing. Say what the executor is to do.'),
    ...(investigate && { investigate: true }),
    accept: conditions(fields.accept),
    scope: paths(fields.scope),
    context: paths(fields.context),
    ...(fields.remember && { remember: facts(fields.remember) }),
    waivers: waiversIn(fields.may_change),
    retire: excuses(fields.retire, 'r2.1: reason'),
    from: fields.from?.choice(['current', 'verified']),
    plan: fields.plan && planIn(fields.plan),
    planFile: fields.plan_file?.word(),
    closes,
    ...(fields.last?.flag() && !investigate && { last: true }),
    commit: fields.commit?.verbatim(),
  };
  if (contract.accept.length === 0 && !investigate) {
    root.fail(
      '`accept` is missing. Give a command that fails now and passes afterwards, or ask a question with `investigate`.',
    );
  }
  return contract;
}

/** Whether the file is meant as a contract, however badly it is written. */
export const hasStep = (yaml: string): boolean => /^(step|investigate)\s*:/m.test(yaml);

const STOP_LINE = /^["']?stop["']?[ \t]*:[ \t]*(?:[|>]-?\s*)?["']?(\w*)/im;

/** The exit that the file asks for, if it has a `stop:`. An honest exit is honoured whatever else is wrong with it. */
export function parseExit(yaml: string): Exit | undefined {
  const word = STOP_LINE.exec(yaml)?.[1]?.toLowerCase();
  try {
    const fields = readYaml(yaml, CONTRACT_FILE).fields(CONTRACT_KEYS);
    if (!fields.stop) return undefined;
    const stop = fields.stop.choice(['done', 'blocked', 'ask']);
    const retire = excuses(fields.retire, 'r2.1: reason');
    return { stop, why: fields.why?.text() ?? '', retire, waivers: waiversIn(fields.may_change) };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    if (word === undefined) return undefined;
    const onlyWhyIsOff = yaml.split('\n').every((row) => /^(stop\s*:|why\s*:|\s|#|$)/.test(row));
    if (word !== 'blocked' && word !== 'ask' && !(word === 'done' && onlyWhyIsOff)) throw error;
    const why = /^why[ \t]*:[ \t]*(?:[|>]-?\s)?(.*(?:\r?\n[ \t].*)*)/m.exec(yaml)?.[1] ?? '';
    return { stop: word, why: why.replace(/^[ \t]+|\r/gm, '').trim(), retire: [], waivers: [] };
  }
}
