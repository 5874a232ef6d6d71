import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { REPORTS } from '../../probes/report.ts';
import { standIn } from '../../probes/stand-in.ts';

/** The nearest global.json may choose Microsoft.Testing.Platform, which refuses VSTest's options. */
function usesVsTest(dir: string): boolean {
  const path = join(dir, 'global.json');
  if (existsSync(path)) return !/"Microsoft\.Testing\.Platform"/i.test(readFileSync(path, 'utf8'));
  return dirname(dir) === dir || usesVsTest(dirname(dir));
}

standIn((args) => {
  const isIdle = args.some((word) => /^(-[ht?]|--help|--list-tests)$/.test(word));
  if (args[0] !== 'test' || isIdle || !usesVsTest(process.cwd())) return undefined;
  const logger = `trx;LogFilePrefix=${join(REPORTS, String(process.hrtime.bigint()))}`;
  return { args: args.toSpliced(args.includes('--') ? args.indexOf('--') : args.length, 0, '--logger', logger) };
});
