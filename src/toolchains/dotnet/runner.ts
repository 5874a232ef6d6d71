import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** The nearest global.json may choose Microsoft.Testing.Platform, under which `dotnet test` takes other options. */
export function usesVsTest(dir: string): boolean {
  const path = join(dir, 'global.json');
  if (existsSync(path)) return !/"Microsoft\.Testing\.Platform"/i.test(readFileSync(path, 'utf8'));
  return dirname(dir) === dir || usesVsTest(dirname(dir));
}
