/** The message and the stack's frames of anything that a test may throw. */
export function explain(error: unknown): string {
  const { message = error, stack = '' } = (error ?? {}) as { message?: unknown; stack?: unknown };
  const frames = String(stack)
    .split('\n')
    .filter((line) => /^\s+at /.test(line));
  return [String(message).slice(0, 1500), ...frames].join('\n');
}
