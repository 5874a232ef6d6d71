// What the page may send. A value that goes on a command line is one plain word, joined to its option.
import type { Context } from 'hono';
import * as z from 'zod/mini';
import { InputError } from '../../system/errors.ts';
import { clip } from '../../system/text.ts';
import { Refusal } from './refusal.ts';
import type { Settings } from './views.ts';

const matching = (pattern: RegExp, expected: string) =>
  z.optional(
    z
      .string()
      .check(
        z.regex(pattern, { error: ({ input }) => `${JSON.stringify(clip(String(input), 60))} is not ${expected}` }),
      ),
  );

const model = matching(/^\w[\w.:/@+-]{0,199}$/, "a model's name. Give it as `codex --model` takes it");
const effort = matching(/^[a-z]{1,20}$/, 'a reasoning effort. Give a word such as low, medium or high');
const limit = matching(/^\d[\d.]{0,14}[km]?$/i, 'a limit. Give a number such as 30, or for tokens 800k or 1.5M');

const settings = z.strictObject({
  model,
  'executor-model': model,
  'reviewer-model': model,
  effort,
  'executor-effort': effort,
  'reviewer-effort': effort,
  'max-rounds': limit,
  'max-minutes': limit,
  'max-tokens': limit,
} satisfies Record<keyof Settings, unknown>);

const text = z.string('must be text');

export const BODY = {
  launch: z.strictObject({ text, settings: z.optional(settings) }),
  note: z.strictObject({ text }),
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
  const problem =
    issue.code === 'unrecognized_keys' ? `has no field ${clip(issue.keys.join(', '), 60)}` : issue.message;
  throw new InputError(`${issue.path.at(-1)?.toString() ?? 'The request'}: ${problem}.`);
}

export function optionsOf(chosen: Settings = {}): string[] {
  return Object.entries(chosen).map(([name, value]) => `--${name}=${value}`);
}
