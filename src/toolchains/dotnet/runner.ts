import { dirname } from 'node:path';
import { read } from '../place.ts';

/** The nearest global.json may choose Microsoft.Testing.Platform, under which `dotnet test` takes other options. */
export function usesVsTest(dir: string): boolean {
  const text = read(dir, 'global.json');
  if (text !== undefined) return !/"Microsoft\.Testing\.Platform"/i.test(text);
  return dirname(dir) === dir || usesVsTest(dirname(dir));
}
