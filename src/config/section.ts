import { LAYOUT } from '../hosts/layout.ts';
import { InputError } from '../system/errors.ts';

export const MARKERS = { begin: '<!-- lh-codex-kit:begin -->', end: '<!-- lh-codex-kit:end -->' } as const;

export interface Span {
  start: number;
  end: number;
}

/** The kit's section of an AGENTS.md, in whole lines. */
export interface Section extends Span {
  /** From the first marker to the stamp, the policy or the last marker. */
  protocol: Span;
  /** Names the protocol that `init` wrote, so that an upgrade can tell whether it was edited. */
  stamp?: Span & { digest: string };
}

interface Row extends Span {
  text: string;
  number: number;
}

function rowsOf(markdown: string): Row[] {
  const from = markdown.startsWith('\ufeff') ? 1 : 0;
  return [...markdown.slice(from).matchAll(/[^\n]*\n|[^\n]+/g)].map(({ 0: text, index }, at) => ({
    text: text.trim(),
    number: at + 1,
    start: from + index,
    end: from + index + text.length,
  }));
}

const MARKER = /^<!--\s*lh-codex-kit:(begin|end)\s*-->$/;

/** The marker lines, less any pair that a code fence quotes. A fence that is never closed quotes nothing. */
function markersIn(rows: Row[]): Row[] {
  const markers: Row[] = [];
  let open: { fence: string; before: number } | undefined;
  for (const row of rows) {
    const [, fence, info] = /^(`{3,}|~{3,})([^`]*)$/.exec(row.text) ?? [];
    if (MARKER.test(row.text)) markers.push(row);
    else if (fence && !open) open = { fence, before: markers.length };
    else if (open && fence?.startsWith(open.fence) && !info) {
      const quoted = markers.length - open.before;
      markers.splice(open.before, quoted - (quoted % 2));
      open = undefined;
    }
  }
  return markers;
}

export function findSection(markdown: string): Section | undefined {
  if (/lh-codex-kit:begin -->\r[^\n]/.test(markdown)) {
    throw new InputError(`${LAYOUT.instructions} ends its lines with CR alone. Save it with LF or CRLF.`);
  }
  const rows = rowsOf(markdown);
  const [begin, end, extra] = markersIn(rows);
  if (!begin) return undefined;
  const problem = (row: Row, text: string) => new InputError(`${LAYOUT.instructions}, line ${row.number}: ${text}`);
  if (!begin.text.includes('begin')) {
    throw problem(begin, `the kit's section has no start. Put ${MARKERS.begin} on the line before it.`);
  }
  if (!end?.text.includes(':end')) {
    throw problem(begin, `the kit's section has no end. Put ${MARKERS.end} on the line after it.`);
  }
  if (extra) throw problem(extra, "a second section of the kit's. Keep one.");
  const inside = rows.slice(begin.number, end.number - 1);
  const after =
    inside.find(({ text }) => /^<!-- lh-protocol \w+ -->$|^(```|~~~).*\blh[-_ ]?policy\b/i.test(text)) ?? end;
  const digest = /lh-protocol (\w+)/.exec(after.text)?.[1];
  return {
    start: begin.start,
    end: end.end,
    protocol: { start: begin.end, end: after.start },
    stamp: digest ? { start: after.start, end: after.end, digest } : undefined,
  };
}
