/** A variable's value from those of its parts that are there. */
export const joined = (separator: string, ...parts: (string | undefined)[]): string =>
  parts.filter(Boolean).join(separator);
