import { quote } from '../../system/shell-text/quote.ts';

/** A variable's value from those of its parts that are there. */
export const joined = (separator: string, ...parts: (string | undefined)[]): string =>
  parts.filter(Boolean).join(separator);

export const exportLines = (variables: Record<string, string>): string[] =>
  Object.entries(variables).map(([name, value]) => `export ${name}=${quote(value)}`);
