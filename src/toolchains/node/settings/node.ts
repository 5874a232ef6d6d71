import { posix } from 'node:path';
import { afterOptions, optionValues } from '../../settings/arguments.ts';
import type { Follower } from '../../settings/trace.ts';
import { JAVASCRIPT_TESTS } from './javascript.ts';
import { followScript } from './scripts.ts';
import { packageFolder } from './workspaces.ts';

const LOADS =
  '-r --require --import --loader --experimental-loader --test-reporter --test-global-setup --env-file --experimental-config-file';

export const followNode: Follower = async (trace, { args, dir }) => {
  const { files, isCheck } = trace;
  const loadOptions = LOADS.split(' ');
  const [file, ...rest] = afterOptions(args, [...loadOptions, '--conditions', '-C', '--tsconfig']);
  const own = args.includes('--test') || file === undefined ? args : args.slice(0, args.indexOf(file));
  const tests = own.includes('--test');
  const tool = /node_modules\/(?:\.bin\/)?([\w-]+)/.exec(file ?? '')?.[1];
  if (isCheck || tests || tool || file === undefined)
    await trace.configure({ loadOptions, examines: isCheck && !tests ? undefined : JAVASCRIPT_TESTS }, dir, own);
  if (own.includes('--experimental-default-config-file'))
    await trace.configure(
      { configs: [{ name: /^node\.config\.json$/, where: 'above' }], examines: JAVASCRIPT_TESTS },
      dir,
    );
  const [script] = optionValues(args, ['--run']);
  if (script) await followScript(trace, packageFolder(files, dir), script);
  else if (tool) await trace.call([tool, ...rest], dir);
  else if (file && !own.some((arg) => /^(--test|-e|--eval|-p|--print|-c|--check)$/.test(arg)))
    await trace.run(posix.relative(`/${dir}`, `/${trace.resolve(dir, file) ?? files.locate(dir, file) ?? dir}`), dir);
};
