// The one set of settings that Claude Code has as an outside agent. If any of it is invalid, it refuses to start.
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { InputError } from '../../system/errors.ts';
import { isWithin } from '../../system/paths.ts';
import { tableOf } from '../../system/table.ts';
import { canBind, confiningSettings, guardedNames } from '../claude/confinement.ts';
import { deniedPaths, type Layer, listed, readLayers, ruleLayers, sandboxPaths, setting } from '../claude/settings.ts';
import type { Job } from './agent.ts';

/** How the user reaches their model. */
const LOGIN_KEYS = ['apiKeyHelper', 'awsAuthRefresh', 'awsCredentialExport', 'gcpAuthRefresh', 'model', 'effortLevel'];

/** The folder's own name may hold a glob's signs, so a path within it starts from there. */
const ruleOn = (tool: string, cwd: string, path: string): string =>
  `${tool}(${isWithin(cwd, path) ? `./${relative(cwd, path)}` : `/${path}`})`;

/** Throws unless deny rules would keep it from these paths. */
function requireBinding(layers: Layer[], cwd: string, guarded: string[]): void {
  if (ruleLayers(layers) !== layers) {
    throw new InputError(
      "Your administrator has set `allowManagedPermissionRulesOnly`, so Claude Code cannot be kept from the kit's files.",
    );
  }
  const open = guarded.find((path) => !canBind(cwd, path));
  if (open)
    throw new InputError(`Claude Code cannot be kept from ${open}, whose path has *, ?, [ or ]. Rename that folder.`);
}

/** A rule's path starts from the file that it is in, so here it is written anew. */
function denyRules(layers: Layer[], cwd: string): unknown[] {
  const others = listed(layers, 'permissions.deny').filter(({ item }) => !/^(Read|Edit)\(/.test(String(item)));
  const ofPaths = (['Read', 'Edit'] as const).flatMap((tool) =>
    deniedPaths(layers, tool, cwd).map((path) => ruleOn(tool, cwd, path)),
  );
  return [...others.map(({ item }) => item), ...ofPaths];
}

/** Any file may forbid. Only the user's own may allow or name a program, since the others are in the repository. */
export function headlessSettings({ place, cwd }: Job): { settings: object; env: Record<string, string> } {
  const layers = readLayers(place.root);
  const own = layers.slice(-1);
  // No folder of the repository is on its PATH.
  const { sandbox } = confiningSettings(place, []);
  const guarded = [place.commonDir, ...[place.root, cwd].flatMap((dir) => guardedNames.map((name) => join(dir, name)))];
  requireBinding(layers, cwd, guarded);
  const filesystem = {
    denyRead: ['filesystem.denyRead', 'credentials.files'].flatMap((key) => sandboxPaths(layers, key)),
    denyWrite: sandboxPaths(layers, 'filesystem.denyWrite'),
    allowRead: sandboxPaths(own, 'filesystem.allowRead'),
    // An executor's package caches are in the temporary folder of the checks, which may be Codex's.
    allowWrite: [tmpdir(), ...sandboxPaths(own, 'filesystem.allowWrite')],
  };
  const credentials = { envVars: listed(layers, 'sandbox.credentials.envVars').map(({ item }) => item) };
  return {
    settings: {
      ...Object.fromEntries(LOGIN_KEYS.map((key) => [key, setting(own, key)])),
      sandbox: { ...sandbox, filesystem, credentials },
      // Without the `allow`, a command that it cannot parse would wait for approval, even in the sandbox.
      permissions: {
        allow: ['Bash'],
        deny: [...new Set([...guarded.map((path) => ruleOn('Edit', cwd, path)), ...denyRules(layers, cwd)])],
      },
    },
    // These may hold a key, which no command line should show.
    env: Object.fromEntries(
      Object.entries(tableOf(setting(own, 'env'))).flatMap(([name, value]) =>
        name === 'PATH' ? [] : [[name, String(value)]],
      ),
    ),
  };
}
