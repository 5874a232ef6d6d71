import { delimiter, join } from 'node:path';
import { commandEnv } from '../../system/environment.ts';
import { joined } from '../probes/variables.ts';
import type { Probe } from '../toolchain.ts';

const PLAIN_PYTEST =
  /^(\w+=\S* +)*(python[\d.]* -m )?pytest( |$)(?!(.* )?(--junit|--version|--help|--co\b|--collect|--fixtures|--markers|-[hV]\b))/;

const PLAIN_UNITTEST = /^(\S*\/)?python[\d.]* (-m unittest|manage\.py test)( |$)(?!(.* )?(-h|--help|--version)\b)/;

export const probe: Probe = {
  // First, or a `sitecustomize` of the project's would hide ours. Ours loads that one.
  env: (folder, { PYTHONPATH }) => ({ PYTHONPATH: joined(delimiter, folder, PYTHONPATH) }),
  reportingEnv(reports) {
    // pytest splits these as a POSIX shell would, on every system.
    const path = (name: string) => JSON.stringify(join(reports, name));
    // Without the first, one file that does not import hides the results of all the others.
    const options = [
      '--continue-on-collection-errors',
      `-o cache_dir=${path('pytest')}`,
      `--junitxml=${path('pytest.xml')}`,
    ];
    return { PYTEST_ADDOPTS: joined(' ', commandEnv().PYTEST_ADDOPTS, ...options) };
  },
  alwaysReports: new RegExp(`${PLAIN_PYTEST.source}|${PLAIN_UNITTEST.source}`),
};
