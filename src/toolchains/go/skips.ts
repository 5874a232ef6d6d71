import type { Skips } from '../settings/declarations.ts';

export const skips: Skips = { files: /_test\.go$/, skip: [/^func (?<title>\w+)\(.*\) \{\s*\w+\.Skip(f|Now)?\(/] };
