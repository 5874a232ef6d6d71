import { child } from '../../system/folders.ts';
import { operands } from '../settings/arguments.ts';
import type { CheckConfig } from '../settings/declarations.ts';
import { earlierSettings, selectedParts, stringsOf } from '../settings/formats.ts';
import { FIRST_DEFINITION, type Follower } from '../settings/trace.ts';

const CONFIGS = ['deno.json', 'deno.jsonc'];

const followTask: Follower = async (trace, { args, dir }) => {
  const [, name = ''] = operands(args, ['-c', '--config', '--cwd', '-f', '--filter']);
  const keys = new RegExp(`^tasks\\.${name.replace(/\W/g, '\\$&')}(\\.(command|dependencies))?$`);
  const found = await Promise.all(CONFIGS.map((file) => earlierSettings(trace.files, child(dir, file), { keys })));
  const task = found.flatMap((one) => [...one]);
  for (const path of CONFIGS.map((file) => child(dir, file))) {
    trace.watch({
      path,
      parts: (text) => selectedParts(text, path, { keys }),
      mild: task.length > 0 ? undefined : FIRST_DEFINITION,
    });
  }
  for (const [key, value] of task) {
    for (const text of stringsOf(value))
      await trace.shell(key.endsWith('.dependencies') ? `deno task ${text}` : text, dir);
  }
};

export const settings: CheckConfig = {
  programs: [
    { name: /^deno$/, when: /^task\b/, follow: followTask },
    {
      name: /^deno$/,
      when: /^test\b/,
      examines: /(^|[/._])test\.m?[jt]sx?$/,
      configOptions: ['-c', '--config'],
      loadOptions: ['--preload'],
      configs: [
        { name: /^deno\.jsonc?$/, keys: /^(test\.(in|ex)clude|exclude|workspace)$/, growing: /include$|^workspace$/ },
      ],
    },
  ],
  testCommand: /\bdeno (task )?test\b/,
};
