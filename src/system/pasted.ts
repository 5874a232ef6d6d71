// What a web page, a chat or a word processor leaves in a file. A parser's own complaint about it names no cause.

const STRAYS: [sign: RegExp, cause: string][] = [
  [/^\s*(```|~~~)/, 'it is in a Markdown fence; keep only what is inside'],
  [/\r(?!$)/, 'it ends its lines with CR alone; save it with LF or CRLF'],
  [/^[ \t-]*([\w."-]+ ?[:=]? ?)?\u00a0/, 'it has a no-break space; type a plain one'],
  [/^[ \t-]*([\w.-]+ ?[:=] ?)?\[?[“‘]/, 'it has curly quotes; type straight ones'],
];

/** The likely cause of a parser's complaint about a line, which is counted from 1. */
export function pasteFault(text: string, line: number): string | undefined {
  const row = text.split('\n')[line - 1] ?? '';
  return STRAYS.find(([sign]) => sign.test(row))?.[1];
}
