// `init` and `uninstall` among the user's own instructions and trusted hooks. They must end as if nothing had happened.
import { parse } from 'smol-toml';
import { canonical } from '../../../src/system/table.ts';
import { Fixture } from '../fixture.ts';
import { RecordedRun } from '../recorded-run.ts';
import { contents, listHooks, theirHook, trustByHand, userConfig } from '../setup.ts';
import { withUsersWork } from './case.ts';
import { attemptKit, differences, harmsOf, type Scenario } from './scenario.ts';

const INIT = ['init', '--yes', '--trust', '--no-trial'];
const THEIRS = {
  'AGENTS.md': '# Rules\n',
  '.codex/config.toml': theirHook('Stop', 'echo before'),
  '.codex/lh.toml': '\n',
};

const project = (dir: string, files: object) => {
  const all = Object.entries({ 'package.json': '{}', ...files }).map(([name, text]) => [`${dir}/${name}`, text]);
  return withUsersWork(new Fixture(Object.fromEntries(all)));
};

/** With a trusted hook of the user's behind the kit's, whose trust has to move when those do. */
async function installed(dir: string, edit = (config: string) => config): Promise<Fixture> {
  const fixture = project(dir, THEIRS);
  await fixture.kit(INIT, { cwd: fixture.path(dir) });
  const config = `${dir}/.codex/config.toml`;
  fixture.write({ [config]: edit(fixture.read(config)) + theirHook('Stop', 'echo after') });
  trustByHand(fixture, await listHooks(fixture, fixture.path(dir)));
  return fixture;
}

/** All that the two commands may change, less the kit's caches and logs. */
function stateOf(fixture: Fixture): Record<string, string> {
  const files = Object.entries(contents(fixture.repo)).filter(
    ([name]) => !/^\.git\/lh($|\/installed|\/.*tmp$)/.test(name),
  );
  const all = [
    ...files,
    ["the user's config", canonical(parse(userConfig(fixture).replaceAll(fixture.repo, '')))],
    ['refs', fixture.git('for-each-ref', '--format=%(refname)')],
  ];
  return Object.fromEntries(all.map(([name, text = '']) => [name, text.replaceAll(fixture.repo, '')]));
}

const scenario = (args: string[], dir: string, prepare: Scenario['prepare']): Scenario => ({
  faults: 3,
  prepare,
  subject(fixture, undisturbed) {
    const theirs = Object.entries(THEIRS).filter(([name]) => fixture.exists(`${dir}/${name}`));
    const isLost = ([name, text]: string[]) =>
      !fixture.exists(`${dir}/${name}`) || !fixture.read(`${dir}/${name}`).includes(text as string);
    return {
      attempt: (env) => attemptKit(fixture, args, { env, cwd: fixture.path(dir) }),
      isFinished: ({ exitCode }) => exitCode === 0,
      harms: () =>
        harmsOf(
          'lost file',
          theirs.filter(isLost).map(([name]) => name),
        ),
      finalHarms: () => harmsOf('wrong end', differences(stateOf(fixture), stateOf(undisturbed))),
    };
  },
});

export const installing = scenario(INIT, '.', async () => project('.', { 'AGENTS.md': THEIRS['AGENTS.md'] }));

/** From entries that this version does not write. */
export const upgrading = scenario(INIT, '.', () =>
  installed('.', (config) => config.replace(/^timeout = 86400$/gm, 'timeout = 86399')),
);

export const uninstalling = scenario(['uninstall', '--yes'], '.', () => installed('.'));

/** In a package of a monorepo, where nothing marks the installation once its files are gone. */
export const purging = scenario(['uninstall', '--yes', '--purge'], 'app', async () => {
  const run = await RecordedRun.open(await installed('app'), 'app');
  await run.round('pass', { 'app/made': 'made', 'app/.lh-state/verified.md': '# Run\n' });
  return run.fixture;
});
