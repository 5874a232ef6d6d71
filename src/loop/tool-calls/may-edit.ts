import type { ToolCall } from '../../hosts/events.ts';

const REDIRECTION = /(?<![=>-])>>?\|?(?!&|=|\s*\/dev\/null)/;
const WRITING_PROGRAM =
  /(?:^|[\s;&|(])(?:tee|mv|cp|rm|ln|touch|patch|apply_patch|truncate|dd|rsync|tar|unzip|black|isort|rustfmt|Set-Content|Add-Content|Out-File|(?:Move|Copy|Remove|New)-Item)\s/;
const WRITING_VERB =
  /\b(?:git|npm|pnpm|yarn|bun|cargo|go|uv|poetry|ruff|make|just)(?: run)? (?:apply|checkout|restore|(?<!git )add|install|i|pkg|init|new|remove|uninstall|get|mod|work|generate|fmt|format|\S*fix)\b/;
const WRITING_OPTION =
  /\s--(?:write|fix|in-place|update\w*)\b|(?:fmt|imports|prettier) -w\b|\b(?:sed|perl|ruby)\s[^|;&\n]{0,200}?(?<=\s)-\w*i/;
const INLINE_CODE = /\b(?:python[\d.]*|node|ruby|perl)\s+(?:-[ce]?\s|--input-type|<<)/;

/**
 * Whether a call is worth a look at the tree. For a shell command this is a guess from its text, which must cost next
 * to nothing. An edit that it misses is seen with the next one, and by the audit in any case.
 */
export function mayEdit({ tool, command }: ToolCall): boolean {
  return (
    tool === 'patch' ||
    [REDIRECTION, WRITING_PROGRAM, WRITING_VERB, WRITING_OPTION, INLINE_CODE].some((sign) => sign.test(command))
  );
}
