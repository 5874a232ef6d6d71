// Makes a command mean in PowerShell what it means in `sh -e`. Left to itself, PowerShell goes on after a line that
// fails, and 5.1, the version that comes with Windows, has no `&&` or `||`.

const TOKEN = new RegExp(
  [
    /@(?<quote>['"])[ \t]*\r?\n(?:[\s\S]*?\n)?\k<quote>@/,
    /['‘’][^'‘’]*['‘’]|["“”](?:`[\s\S]|[^"“”`])*["“”]|`\r?[\s\S]/,
    /<#[\s\S]*?#>|(?<![^\s;])#.*/,
    /&&|\|\||[\s\S]/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'g',
);

const UNFINISHED = /([|,]|\s(=|-and|-or))$/i;
const CONTINUATION = /^\s*([{|]|(else|elseif|catch|finally)\b)/i;

interface Statement {
  text: string;
  /** What follows it: `&&`, `||`, `;` or a line break. */
  end: string;
}

/** What is in quotes or brackets stays in one piece. */
function statementsOf(command: string): Statement[] {
  const statements: Statement[] = [];
  let [text, depth] = ['', 0];
  for (const { 0: token, index } of command.matchAll(TOKEN)) {
    if (/^<?#/.test(token)) continue;
    if (/^[({[]$/.test(token)) depth++;
    if (/^[)}\]]$/.test(token)) depth--;
    const endsLine = token === '\n' && !UNFINISHED.test(text.trim()) && !CONTINUATION.test(command.slice(index));
    if (depth === 0 && (endsLine || ['&&', '||', ';'].includes(token))) {
      if (text.trim()) statements.push({ text: text.trim(), end: token });
      else if (endsLine && statements.at(-1)?.end === ';') (statements.at(-1) as Statement).end = token;
      text = '';
    } else text += token;
  }
  return text.trim() ? [...statements, { text: text.trim(), end: '\n' }] : statements;
}

/** `$?` alone is true after a script file whose last program failed, and in 5.1 after any command in brackets. */
const FAILED = '(-not $? -or $LASTEXITCODE)';
const STAY_FAILED = "Write-Error 'failed' -ErrorAction Ignore";

const EXIT_IF_FAILED = [
  `if ${FAILED} {`,
  'if ($LASTEXITCODE) { exit $LASTEXITCODE }',
  "if ($Error.Count -and $Error[0].FullyQualifiedErrorId -eq 'CommandNotFoundException') { exit 127 }",
  'exit 1 }',
].join(' ');

/** The script that runs `command`, in the syntax of 5.1. */
export function powerShellScript(command: string): string {
  const statements = statementsOf(command);
  const rows = statements.flatMap(({ text, end }, at) => {
    const chained: Record<string, string> = {
      '&&': `if ${FAILED} { ${STAY_FAILED} } else {\n${text}\n}`,
      '||': `if ${FAILED} {\n${text}\nif ($?) { $global:LASTEXITCODE = 0 } else { ${STAY_FAILED} } }`,
    };
    const row = chained[statements[at - 1]?.end ?? ''] ?? text;
    return end === '\n' || at === statements.length - 1 ? [row, EXIT_IF_FAILED] : [row];
  });
  return rows.join('\n');
}
