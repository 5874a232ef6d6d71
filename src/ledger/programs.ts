import type { PipeStage } from '../system/shell-text/pipelines.ts';
import { UNKNOWN } from '../system/shell-text/words.ts';

/** `query` is any other command that is known to change nothing, such as `git status`. */
export type Kind = 'inspection' | 'search' | 'query' | 'test' | 'modification' | 'setup' | 'unknown';

const LAUNCHER = /^(npx( -y| --yes)?|bunx|(pnpm|yarn|bundle) exec|(uv|poetry|pipenv) run|python[\d.]* -m) /;
const CHECK = '(test|check|lint|typecheck|verify|validate|vet|clippy|nextest)([:_-]\\S*)?';

/** Each is tried on the words of a command, joined and followed by single spaces. The first to match decides. */
const KINDS: [Kind, RegExp][] = [
  ['modification', /^(sed|perl) (.* )?(-[a-zA-Z]*i\S*|--in-place\S*) /],
  ['modification', /^(rm|mv|cp|touch|mkdir|rmdir|tee|ln|chmod|patch|apply_patch|truncate) /],
  ['modification', /^(gofmt|goimports|prettier|biome|eslint|ruff) (.* )?(-w|--write|--fix) /],
  ['modification', /^(black|rustfmt|(cargo|go) fmt|ruff format) (?!.*--check)/],
  ['modification', /^git (add|commit|checkout|switch|restore|reset|apply|merge|rebase|pull|stash|cherry-pick|rm|mv) /],
  ['unknown', /^(find .*-(exec|ok|delete|fprint|fls)|fd .*(-[xX]|--exec)|rg .*--pre|sort (.* )?-o)/],
  ['search', /^(rg|[ef]?grep|ag|find|fd|ls|tree|git (grep|ls-files)) /],
  ['test', new RegExp(`^(npm|pnpm|yarn|bun|deno|mise|make|just|go|cargo|dotnet|mvn|gradle) (run )?${CHECK} `)],
  ['test', /^(pytest|unittest|tox|jest|vitest|mocha|rspec|phpunit|ctest|node (.* )?--test|\.\/gradlew test) /],
  ['test', /^(tsc|mypy|pyright|eslint|biome|ruff|shellcheck|golangci-lint) /],
  ['setup', /^(npm|pnpm|yarn|bun|pip3?|uv( pip)?|poetry|bundle|apt(-get)?|brew|mise) (install|ci|i|add|sync) /],
  ['setup', /^((npm|pnpm|yarn|bun|mise) (run )?build\S*|(go|cargo) (build|fetch|get|mod)|make|cmake|venv) /],
  ['query', /^git (status|diff|log|show|blame|rev-parse|rev-list|ls-tree|merge-base|cat-file) /],
  ['query', /^(cat|head|tail|nl|sed -n|wc|sort|uniq|cut|tr|jq|echo|printf|pwd|true|test|\[|which|stat|file|diff) /],
];

export function kindOf({ argv, outputs }: PipeStage): Kind {
  const words = `${argv.slice(0, 64).join(' ').slice(0, 1024)} `.replace(LAUNCHER, '').replace(/^git -C \S+/, 'git');
  const kind = KINDS.find(([, pattern]) => pattern.test(words))?.[0] ?? 'unknown';
  const writes = outputs.some((target) => target !== '/dev/null' && !/^\d$/.test(target));
  if (writes) return kind === 'test' || kind === 'setup' ? kind : 'modification';
  return kind === 'query' && argv.includes(UNKNOWN) ? 'unknown' : kind;
}
