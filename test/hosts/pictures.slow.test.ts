import { appendFileSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CLAUDE } from '../../src/hosts/claude/host.ts';
import { onPath } from '../../src/system/search-path.ts';
import { installProbes } from '../../src/toolchains/probes/install.ts';
import { kit } from '../support/in-process.ts';
import {
  app,
  COLOURS,
  cornerOf,
  HAS_DESKTOP,
  pathOf,
  recipe,
  recipeCheck,
  useDebiansPython,
} from '../support/pictures.ts';
import { PRIVATE, reachScript } from '../support/reach.ts';
import { finish, judgement, review, round } from '../support/replies.ts';
import { SimulatedClaude, withConsent } from '../support/simulated-claude.ts';
import { maker, opening, step, tiny, verdicts } from '../support/tiny.ts';

test.skipIf(!HAS_DESKTOP || !onPath('bwrap'))(
  "by the manual's recipe a window is wrong in round 1 and right in round 2, and the machine's sockets stay out of reach",
  async () => {
    const files = { '.gitignore': '__pycache__/\n', 'test_window.py': recipe('python'), ...(await reachScript()) };
    const project = withConsent(await tiny({}, { ...files, 'app.py': app('white') }));
    useDebiansPython(project);
    const accept = [recipeCheck('xvfb-run')];
    const confined = `xvfb-run -a node reach.js | grep -Fx '${PRIVATE}'`;
    using claude = new SimulatedClaude(project);
    const [program, ...args] = CLAUDE.sandbox(project.repo, project.repo, { network: false })([
      ...[
        process.execPath,
        join(installProbes(project.path('.git/lh')), 'xvfb/stand-in.cjs'),
        'xvfb-run',
        '-a',
        'true',
      ],
    ]);
    expect((await project.exec([program, ...args])).stderr).toContain('Xvfb has to write in /tmp');
    const settings = JSON.parse(project.read('.claude/settings.local.json'));
    settings.sandbox.filesystem = { allowWrite: ['/tmp'] };
    project.write({ '.claude/settings.local.json': JSON.stringify(settings) });
    await claude.round(
      { goal: 'A green window', done: [confined], step: 'Paint it', accept },
      { 'app.py': app('red') },
    );
    await claude.round({ step: 'Paint it green', accept }, { 'app.py': app('green') });
    await claude.finish();
    const status = await project.status();
    expect([status.status, await verdicts(project)]).toEqual(['complete', ['fail', 'pass']]);
    // The rehearsal saw a white window.
    const shown = status.rounds.map(({ artifacts }) =>
      artifacts.map((one) => [one.name, cornerOf(pathOf(project, status, one))]),
    );
    expect(shown).toEqual([[['window.png', COLOURS.red]], [['window.png', COLOURS.green]]]);
  },
);

test('each review keeps its own screenshots and the checks their files, until the run is pruned', async () => {
  const project = await tiny({ review: 'final', checks: [{ name: 'page', run: 'ls > "$LH_ARTIFACTS/page.txt"' }] });
  /** An MCP tool gives the reviewer an image, which Codex puts in its transcript. */
  const shooting =
    (text, verdict) =>
    ({ thread }) => {
      const transcript = readdirSync(project.home, { recursive: true }).find((name) =>
        name.endsWith(`${thread}.jsonl`),
      );
      const content = [{ type: 'image', mimeType: 'image/png', data: btoa(text) }];
      const item = { type: 'McpToolCall', tool: 'shoot', result: { content } };
      appendFileSync(join(project.home, transcript), `${JSON.stringify({ payload: { item } })}\n`);
      return verdict;
    };
  await project.play({
    root: [...[...round(opening('a')), ...finish(), ...review()], ...[...round(step('b')), ...finish(), ...review()]],
    children: [
      maker('a'),
      [shooting('red', judgement('fail', 'It is red'))],
      maker('b'),
      [shooting('green', judgement('pass'))],
    ],
  });
  const status = await project.status();
  const textOf = (artifact) => readFileSync(pathOf(project, status, artifact), 'utf8');
  expect(status.reviews.map(({ verdict, artifacts }) => [verdict, ...artifacts.map(textOf)])).toEqual([
    ['fail', 'red'],
    ['pass', 'green'],
  ]);
  // The final audit took round 2's result, and with it its files.
  expect(status.finalAudit.artifacts).toEqual(status.rounds[1].artifacts);
  expect(project.verified()).toContain('- Artifacts of check page: `page.txt`, in `logs/check-');
  const { stdout } = await kit(project, ['report']);
  expect(stdout).toContain('Artifacts of check page: `page.txt`');
  expect(stdout).toContain("The reviewer's screenshots: `1-shoot.png`");
  await kit(project, ['prune', '--all', '--yes']);
  expect(existsSync(pathOf(project, status, status.rounds[1].artifacts[0]))).toBe(false);
});
