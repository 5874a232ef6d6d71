import { delimiter, join } from 'node:path';
import { commandEnv } from '../../system/environment.ts';
import { quote } from '../../system/shell-text/quote.ts';
import { joined } from '../probes/variables.ts';
import type { Probe } from '../toolchain.ts';

const PLAIN_PYTEST =
  /^(\w+=\S* +)*(python[\d.]* -m )?pytest( |$)(?!(.* )?(--junit|--version|--help|--co\b|--collect|--fixtures|--markers|-[hV]\b))/;

const PLAIN_UNITTEST = /^(\S*\/)?python[\d.]* (-m unittest|manage\.py test)( |$)(?!(.* )?(-h|--help|--version)\b)/;

/** Finds what `reportingEnv` adds to PYTEST_ADDOPTS. Every probe hides that from its tests, each with its language's patterns. */
const ADDED_OPTIONS = ' ?--continue-on-collection-errors -o cache_dir=.*pytest[.]xml"';

/** A command's own PYTHONPATH, where no quotation mark before it leaves any doubt that it is an assignment. */
const OWN_PATH = /^([^'"`\\]*(&&|;) *)?((env|export|\w+=[^\s'"`\\]*) +)*PYTHONPATH=(?!~)/;

export const probe: Probe = {
  env: (folder, { PYTHONPATH }) => ({
    // First, or a `sitecustomize` of the project's would hide ours. Ours loads that one.
    PYTHONPATH: joined(delimiter, folder, PYTHONPATH),
    LH_PROBE_PYTEST_OPTIONS: ADDED_OPTIONS,
  }),
  inCommand: (run, folder) => run.replace(OWN_PATH, (start) => `${start}${quote(folder + delimiter)}`),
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
