// Each installed hook script is this file, compiled under the hook's name. They share the code in the `kit` script.
import { join, parse } from 'node:path';
import { loadCached } from '../src/system/code-cache.ts';

const { dir, name, ext } = parse(__filename);
loadCached<Record<string, () => void>>(join(dir, `kit${ext}`), name, require)[name]?.();
