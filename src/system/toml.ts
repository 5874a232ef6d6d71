import { parse, TomlError } from 'smol-toml';
import { InputError } from './errors.ts';
import { pasteFault } from './pasted.ts';

export function parseToml(text: string, file: string): Record<string, unknown> {
  const toml = text.replace(/^\ufeff/, '');
  try {
    return parse(toml, { integersAsBigInt: 'asNeeded' });
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const cause = pasteFault(toml, error.line) ?? error.message.split('\n')[0]?.replace('Invalid TOML document: ', '');
    throw new InputError(`${file}, line ${error.line}: not valid TOML (${cause}). Fix it, then try again.`);
  }
}
