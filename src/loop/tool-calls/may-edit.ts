import type { ToolCall } from '../../hosts/events.ts';
import { invocationsIn, redirectsToFile } from '../../system/shell-text/invocations.ts';
import { isInlineScript, lineOf } from '../../system/shell-text/words.ts';

const WRITING_PROGRAM =
  /(?:^| )(?:tee|mv|cp|rm|ln|touch|patch|apply_patch|truncate|dd|rsync|tar|unzip|black|isort|rustfmt|Set-Content|Add-Content|Out-File|(?:Move|Copy|Remove|New)-Item)(?: |$)/;
const WRITING_VERB =
  /\b(?:git|npm|pnpm|yarn|bun|cargo|go|uv|poetry|ruff|make|just)(?: run)? (?:apply|checkout|restore|(?<!git )add|install|i|pkg|init|new|remove|uninstall|get|mod|work|generate|fmt|format|\S*fix)\b/;
const WRITING_OPTION =
  / --(?:write|fix|in-place|update\w*)\b|(?:fmt|imports|prettier) -w\b|\b(?:sed|perl|ruby) (?:\S+ ){0,20}-\w*i/;
const INLINE_CODE =
  /^(?:python[\d.]*|node|ruby|perl)$|\b(?:python[\d.]*|node|ruby|perl) (?:-[ce]?(?: |$)|--input-type)/;
const SIGNS = [WRITING_PROGRAM, WRITING_VERB, WRITING_OPTION, INLINE_CODE];

function mayWrite(text: string): boolean {
  const writes = (words: string[]) =>
    SIGNS.some((sign) => sign.test(lineOf(words))) ||
    words.some((word, at) => isInlineScript(words, at) && mayWrite(word));
  return redirectsToFile(text) || invocationsIn(text).some(({ words }) => writes(words));
}

/**
 * Whether a call is worth a snapshot. For a shell command this is a guess from its text. An edit that it misses is seen
 * with the next one, and by the audit in any case.
 */
export const mayEdit = ({ tool, command }: ToolCall): boolean => tool === 'patch' || mayWrite(command);
