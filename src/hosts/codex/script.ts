import { parse, type Token, tokTypes } from 'acorn';
import { onlyPrints } from './script-flow.ts';

const MAX_SCRIPT_LENGTH = 32 * 1024;

/** A call that hands its commands' output to the model and does nothing else with it. */
export interface Printer {
  /** The strings that are spelled out in it. Its commands are among them, unless it builds them. */
  strings: string[];
  /** The folders that it runs commands in; undefined for one that it computes. */
  workdirs: (string | undefined)[];
}

const contentOf = (token: Token | undefined): unknown => (token as { value?: unknown } | undefined)?.value;

/** Reads a code-mode script. Undefined if it may compute with a result, or cannot be read. */
export function printerOfScript(source: string): Printer | undefined {
  if (source.length > MAX_SCRIPT_LENGTH) return undefined;
  const tokens: Token[] = [];
  try {
    if (!onlyPrints(parse(source, { ecmaVersion: 'latest', sourceType: 'module', onToken: tokens }))) return undefined;
  } catch {
    return undefined;
  }
  // A read's hook can come before that of a patch sent along with it, and the patch still land first.
  if (['Promise', 'apply_patch'].every((name) => tokens.some((token) => contentOf(token) === name))) return undefined;
  const isString = (token?: Token) => token?.type === tokTypes.string || token?.type === tokTypes.template;
  const workdirs = tokens.flatMap((token, at) => {
    if (contentOf(token) !== 'workdir') return [];
    const [colon, value, next] = tokens.slice(at + 1, at + 4);
    const ends = next?.type === tokTypes.comma || next?.type === tokTypes.braceR;
    return [colon?.type === tokTypes.colon && isString(value) && ends ? String(contentOf(value)) : undefined];
  });
  return { strings: tokens.filter(isString).map((token) => String(contentOf(token))), workdirs };
}

/** Reads the arguments of a direct `exec_command` call. */
export function printerOfCall(json: string): Printer | undefined {
  try {
    const { cmd, workdir } = JSON.parse(json);
    return { strings: [String(cmd)], workdirs: workdir ? [String(workdir)] : [] };
  } catch {
    return undefined;
  }
}
