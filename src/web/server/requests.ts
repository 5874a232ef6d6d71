// What the page may send. A value that goes on a command line is joined to its option, and meets no shell on the way.
import type { Context } from 'hono';
import * as z from 'zod/mini';
import { agentNames } from '../../config/lh-toml.ts';
import type { Project } from '../../project/project.ts';
import { LIMIT_VALUES, type ValueRule } from '../../runner/option-values.ts';
import { EFFORTS, MODEL_NAME } from '../../setup/roles.ts';
import { InputError } from '../../system/errors.ts';
import { clip } from '../../system/text.ts';
import { FieldError, Refusal } from './http.ts';

type ForRoles<Option extends string> = Option | `${'executor' | 'reviewer'}-${Option}`;

/** Options of `run`, by their names there. */
export type RunForm = Partial<
  Record<ForRoles<'agent' | 'model' | 'effort'> | `max-${'rounds' | 'minutes' | 'tokens'}`, string>
>;

/** `what` follows "is not". */
const matching = (what: string, { pattern, expected }: ValueRule, longest = 200) => {
  const error = ({ input }: { input?: unknown }) =>
    `${JSON.stringify(clip(String(input), 60))} is not ${what}. Give ${expected}`;
  return z.optional(z.string().check(z.maxLength(longest, { error, abort: true }), z.regex(pattern, { error })));
};

const model = matching("a model's name", { pattern: MODEL_NAME, expected: 'it as the agent itself takes it' });
const effort = matching('a reasoning effort', {
  pattern: new RegExp(`^(${EFFORTS.join('|')})$`),
  expected: `one of ${EFFORTS.join(', ')}`,
});

const AGENT_FIELDS = ['agent', 'executor-agent', 'reviewer-agent'] as const;
const agent = z.optional(z.string('must be text'));

const settings = z.strictObject({
  agent,
  'executor-agent': agent,
  'reviewer-agent': agent,
  model,
  'executor-model': model,
  'reviewer-model': model,
  effort,
  'executor-effort': effort,
  'reviewer-effort': effort,
  'max-rounds': matching('a limit', LIMIT_VALUES.rounds),
  'max-minutes': matching('a limit', LIMIT_VALUES.time),
  'max-tokens': matching('a limit', LIMIT_VALUES.tokens),
} satisfies Record<keyof RunForm, unknown>);

const text = z.string('must be text');

export const BODY = {
  start: z.strictObject({
    text,
    settings: z.optional(settings),
    /** The user has agreed that a task which waits is dropped for this one. */
    replaces: z.optional(z.boolean('must be true or false')),
    done: matching('a command', { pattern: /^[^\s\0-][^\0]*$/, expected: 'one such as `npm test`' }, 4000),
    worktree: matching(
      "a branch's name",
      { pattern: /^[^\s\0-][^\s\0]*$/, expected: 'one with no spaces, such as fix-login' },
      80,
    ),
  }),
  resume: z.strictObject({ text, settings: z.optional(settings) }),
  note: z.strictObject({ text, run: z.optional(text) }),
  preview: z.strictObject({
    move: z.enum(['rollback', 'undo', 'redo'], 'must be rollback, undo or redo'),
    round: z.nullable(z.int('must be a whole number').check(z.gte(0, 'is below 0'))),
  }),
  rollback: z.strictObject({ plan: text }),
};

export async function bodyOf<T>(context: Context, schema: z.ZodMiniType<T>): Promise<T> {
  const json = await context.req.json().catch((error: unknown) => {
    throw error instanceof Refusal ? error : new InputError("The request's body is not JSON.");
  });
  const { data, error } = schema.safeParse(json);
  const [issue] = error?.issues ?? [];
  if (!issue) return data as T;
  const field = issue.path.at(-1)?.toString();
  if (field && ['invalid_format', 'too_big'].includes(issue.code)) throw new FieldError(field, `${issue.message}.`);
  const problem =
    issue.code === 'unrecognized_keys' ? `has no field ${clip(issue.keys.join(', '), 60)}` : issue.message;
  throw new InputError(`${field ?? 'The request'}: ${problem}.`);
}

/** The project's own settings say which agents there are, so no schema can. */
export function requireAgents(project: Project, chosen: RunForm = {}): void {
  for (const field of AGENT_FIELDS) {
    const name = chosen[field];
    if (name === undefined) continue;
    const known = agentNames(project.root);
    if (known.includes(name)) continue;
    throw new FieldError(field, `${JSON.stringify(clip(name, 60))} is not an agent. Give one of ${known.join(', ')}.`);
  }
}

export function optionsOf(chosen: RunForm & { done?: string } = {}): string[] {
  return Object.entries(chosen).flatMap(([name, value]) => (value === undefined ? [] : `--${name}=${value}`));
}
