import { child } from '../../system/folders.ts';
import { operands } from '../settings/arguments.ts';
import type { CheckConfig } from '../settings/declarations.ts';
import { earlierSettings, selectedParts, stringsOf } from '../settings/formats.ts';
import type { Tool } from '../settings/tool.ts';
import { FIRST_DEFINITION, type Follower } from '../settings/trace.ts';

const PHPUNIT: Tool = {
  examines: /Test\.php$/,
  configOptions: ['-c', '--configuration'],
  readsOne: true,
  configs: [
    {
      name: /^phpunit(\.dist)?\.xml(\.dist)?$/,
      kept: /<(directory|file)\b(?<=<testsuite\b(?:(?!<\/testsuite>)[\s\S])*)[^<]*|\bfailOn\w+="true"/,
      fixed:
        /<exclude\b(?<=<testsuite\b(?:(?!<\/testsuite>)[\s\S])*)[^<]*|<groups>[\s\S]*?<\/groups>|\b(bootstrap|defaultTestSuite)="[^"]*"/,
    },
  ],
};

/** In a script, `@name` calls another script, and `@php` and `@composer` those programs. */
const followComposer: Follower = async (trace, { args, dir }) => {
  const name = operands(args).find((word) => !/^run(-script)?$/.test(word));
  if (!name) return;
  const path = child(dir, 'composer.json');
  const keys = new RegExp(`^scripts\\.${name.replace(/\W/g, '\\$&')}$`);
  const lines = stringsOf([...(await earlierSettings(trace.files, path, { keys })).values()]);
  trace.watch({
    path,
    parts: (text) => selectedParts(text, path, { keys }),
    mild: lines.length > 0 ? undefined : FIRST_DEFINITION,
  });
  for (const line of lines) await trace.shell(line.replace(/^@(?=php |composer )/, '').replace(/^@/, 'composer '), dir);
};

export const settings: CheckConfig = {
  programs: [
    { name: /^composer(\.phar)?$/, follow: followComposer },
    { name: /^(phpunit|pest|paratest)(\.phar)?$/, ...PHPUNIT },
    {
      name: /^php$/,
      when: /\b(phpunit|pest|artisan test)\b/,
      follow: (trace, { dir }) => trace.configure(PHPUNIT, dir),
    },
  ],
  testCommand: /\bphpunit\b|\bcomposer test\b/,
};
