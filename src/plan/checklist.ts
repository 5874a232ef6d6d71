// The user's Markdown as a list of entries. Only a run that has a checklist loads this, and with it the parser.
import { Lexer, type MarkedToken, Tokenizer, type Tokens } from 'marked';
import { InputError } from '../system/errors.ts';
import { clip, lines, oneLine, plain } from '../system/text.ts';
import { MAX_ITEMS, MAX_TEXT, type Wording } from './plan.ts';

const MAX_UNDER = 60;

/** The parser's time grows with the square of the depth. */
const TOO_DEEP = /^(?:[ \t]{80,}|(?:[ \t]*(?:>|[-*+] |\d+[.)] )){20}[ \t]*)(?:>|[-*+] |\d+[.)] )/m;
const FRONT_MATTER = /^(---|\+\+\+)[ \t]*\n(?:#.*\n)*[\w-]+[ \t]*[:=].*?\n\1[ \t]*$/ms;
const BOX = /^(?:\\?\[ ?([ xX✓✔~/>!?-]?) ?\\?\](?![([])|([☐⬜☑☒]))\ufe0f?\s*/u;
const BULLET = /^(?:[-*+]|\d+[.)])[ \t]/;
/** An empty box with words after it, at the start of a line, a table's cell or a tag's text, or after markup there. */
const OPEN_BOX = /(?<=(?:^|[|>])[^\p{L}`|>]{0,90}(?:\p{L}[.)] )?)(?:\[ ?\\?\](?![([])|[☐⬜])\ufe0f?(?=.*[\p{L}\p{N}])/u;
const WORDED_BULLET = /^[\s>]*(?:[-*+]|\d+[.)])[ \t]+(?=\p{L})/u;
const DONE_MARK = /^[✅✔✓]\ufe0f?\s*|\s*✅$/u;

interface Found extends Wording {
  /** It has a checkbox, or stands in a list beside one that has. */
  boxed: boolean;
}

interface Section {
  heading?: Tokens.Heading;
  under: string[];
  body: MarkedToken[];
  hasParts: boolean;
}

/** One that is not closed before the next begins is text. */
const COMMENT = /<!--(?:(?!<!--)[\s\S])*?-->/g;
/** An escaped sign and a code span open no comment. */
const KEPT_OR_COMMENT = RegExp(`${/(\\.|(?<!`)(`+)(?!`).*?(?<!`)\2(?!`))/.source}|${COMMENT.source}`, 'gs');
const HTML_LINE = RegExp(`^(?:${COMMENT.source}|.)+`);

const withoutComments = (text: string): string => text.replace(KEPT_OR_COMMENT, (_, kept = '') => kept);
const isBlank = ({ type, raw }: MarkedToken): boolean =>
  ['space', 'hr', 'def'].includes(type) || (type === 'html' && !withoutComments(raw).trim());
const isProse = (token?: MarkedToken): token is Tokens.Paragraph | Tokens.Text =>
  token?.type === 'paragraph' || token?.type === 'text';

/** To Markdown, HTML goes on until a blank line, and takes in any list on the way. Here it ends with its line. */
class LineWise extends Tokenizer {
  override html(source: string): Tokens.HTML | undefined {
    const token = super.html(source.slice(0, source.indexOf('\n') + 1 || undefined));
    const raw = token && HTML_LINE.exec(source)?.[0];
    return token && raw ? { ...token, raw, text: raw } : undefined;
  }
}

const lex = (text: string): object[] => new Lexer({ gfm: false, tokenizer: new LineWise() }).blockTokens(text, []);

/** A list that is indented too far is code to Markdown. Its writer meant a list. */
function unindented(tokens: object[]): MarkedToken[] {
  return (tokens as MarkedToken[]).flatMap((token) => {
    if (token.type !== 'code' || token.codeBlockStyle !== 'indented') return [token];
    const rest = token.text.trimStart();
    if (!BULLET.test(rest) && splitAtBoxes(rest).length === 1) return [token];
    return unindented(lex(token.text.replace(RegExp(`^[ \\t]{0,${token.text.length - rest.length}}`, 'gm'), '')));
  });
}

const blocksOf = (tokens: object[]): MarkedToken[] => unindented(tokens).filter((token) => !isBlank(token));
const sourceOf = (blocks: MarkedToken[]): string => lines(...blocks.map(({ raw }) => raw.trim()));

function entryOf(written: string, under: string[], detail = ''): Found {
  const line = oneLine(withoutComments(written));
  const [box = '', mark = '', glyph = ''] = BOX.exec(line) ?? [];
  const marked = line.slice(box.length);
  const struck = /^~~([^~]+)~~$/.exec(marked)?.[1];
  const text = struck ?? marked.replace(DONE_MARK, '');
  return {
    text: clip(text, MAX_TEXT),
    under:
      under
        .map((name) => clip(name, MAX_UNDER))
        .slice(-2)
        .join(' > ') || undefined,
    detail: lines(text.length > MAX_TEXT && text, detail) || undefined,
    // In a list with checkboxes, only the box says that something is done.
    ticked: (box ? /[xX✓✔☑☒]/.test(mark + glyph) : text !== marked) || undefined,
    boxed: box !== '',
  };
}

/** A checkbox with no bullet, or with no space after it, is more of a paragraph to Markdown. Its writer meant an entry. */
function splitAtBoxes(text: string): string[] {
  const parts = [''];
  for (const row of text.split('\n')) {
    const bare = row.replace(/^\s*(?:[-*+]|\d+[.)])?\s*/, '');
    if (BOX.test(bare)) parts.push(bare);
    else parts.push(`${parts.pop()}\n${row}`);
  }
  return parts;
}

/** With `boxesOnly`, what has no checkbox in or beside it is a note. */
function entriesIn(blocks: MarkedToken[], under: string[], boxesOnly: boolean): Found[] {
  return blocks.flatMap((block) => {
    if (isProse(block))
      return splitAtBoxes(block.text)
        .slice(1)
        .map((text) => entryOf(text, under));
    if (block.type !== 'list') return [];
    const items = block.items.map((item) => blocksOf(item.tokens));
    const textOf = ([first]: MarkedToken[]) => (isProse(first) || first?.type === 'heading' ? first.text : '');
    const boxed = items.some((item) => BOX.test(textOf(item)));
    return items.flatMap((item) => {
      const [own = '', ...loose] = splitAtBoxes(textOf(item)).filter((text) => text.trim());
      const entry = entryOf(own, under);
      const within = entry.text ? [...under, entry.text] : under;
      const beneath = item.slice(own ? 1 : 0).map((part) => ({ part, found: entriesIn([part], within, boxesOnly) }));
      const detail = sourceOf(beneath.flatMap(({ part, found }) => (found.length > 0 ? [] : [part])));
      const nested = beneath.flatMap(({ found }) => found);
      const isEntry = !boxesOnly || entry.boxed || (boxed && nested.length === 0);
      return [
        ...(isEntry ? [{ ...entryOf(own, under, detail), boxed }] : []),
        ...loose.map((text) => entryOf(text, under)),
        ...nested,
      ];
    });
  });
}

/** The title is no heading: the whole file stands under it. */
function sectionsOf(blocks: MarkedToken[]): Section[] {
  const headings = blocks.filter((block) => block.type === 'heading');
  const [title, ...rivals] = headings.filter(({ depth }) => depth === 1);
  const sections: Section[] = [{ under: [], body: [], hasParts: false }];
  let above: Section[] = [];
  for (const block of blocks) {
    if (block.type !== 'heading') sections.at(-1)?.body.push(block);
    else if (block !== title || block !== headings[0] || rivals.length > 0) {
      above = above.filter(({ heading }) => (heading?.depth ?? 0) < block.depth);
      for (const section of above) section.hasParts = true;
      const section = { heading: block, under: above.map(nameOf), body: [], hasParts: false };
      sections.push(section);
      above.push(section);
    }
  }
  return sections;
}

const nameOf = ({ heading }: Section): string => entryOf(heading?.text ?? '', []).text;

/** A list that follows its heading at once, or after one line that leads up to it. */
function opensWithList([first, second]: MarkedToken[]): boolean {
  return first?.type === 'list' || (second?.type === 'list' && isProse(first) && /:\W*$/.test(first.text.slice(-10)));
}

function entriesOf(section: Section, boxesOnly: boolean): Found[] {
  const { heading, under, body, hasParts } = section;
  const listed = entriesIn(body, heading ? [...under, nameOf(section)] : under, boxesOnly);
  if (!heading) return listed;
  const own = entryOf(heading.text, under, boxesOnly && listed.length > 0 ? '' : sourceOf(body));
  if (boxesOnly) return own.boxed ? [own, ...listed] : listed;
  return body.length > 0 && !hasParts && !opensWithList(body) ? [own] : listed;
}

/** A file with checkboxes has those as its entries. In any other, they are its lists and its headings with text beneath. */
function read(tokens: object[]): { found: Found[]; all: Found[] } {
  const sections = sectionsOf(blocksOf(tokens));
  const worded = (entries: Found[]) => entries.filter((entry) => entry.text);
  const [boxed, all] = [true, false].map((boxesOnly) =>
    worded(sections.flatMap((each) => entriesOf(each, boxesOnly))),
  ) as [Found[], Found[]];
  const bare = sections.filter(({ heading, hasParts }) => heading && !hasParts);
  const headings = worded(bare.map((section) => entryOf(section.heading?.text ?? '', section.under)));
  return { found: [boxed, all].find((some) => some.length > 0) ?? headings, all };
}

/** Fenced code and comments, at any depth. A fence is open if it has no end, or holds the start of another. */
function examplesIn(tokens: object[]): { raw: string; isOpen: boolean }[] {
  return unindented(tokens).flatMap((token) => {
    if (token.type === 'list') return token.items.flatMap((item) => examplesIn(item.tokens));
    if (token.type === 'blockquote') return examplesIn(token.tokens);
    if (token.type !== 'code' || token.codeBlockStyle === 'indented')
      return (token.raw.match(COMMENT) ?? []).map((raw) => ({ raw, isOpen: false }));
    const [first = '', ...rest] = token.raw.trim().split('\n');
    const fence = /^(?:`+|~+)/.exec(first)?.[0] as string;
    const next = rest.find((row) => /^ {0,3}[`~]/.test(row) && row.trim().startsWith(fence));
    return [{ raw: token.raw, isOpen: !next || /[^`~\s]/.test(next) }];
  });
}

/** Unicode keeps this character for a program's own use. */
const MARK = '\ufdd0';
const numbersIn = (texts: string[]): Set<number> =>
  new Set(texts.flatMap((text) => text.split(MARK).flatMap((part, at) => (at % 2 === 1 ? Number(part) : []))));

/**
 * The lines that look like open items, and are neither in one nor an example. Tokens do not know their lines, so the
 * text is read again with the number written into each such line.
 */
function linesPassedOver(text: string, hasBoxes: boolean, name: string): number[] {
  const rows = text.replaceAll(MARK, '').split('\n');
  const numbered = rows.map((row, at) => {
    const looks = hasBoxes || OPEN_BOX.test(row) ? OPEN_BOX : WORDED_BULLET;
    return row.replace(looks, `$&${MARK}${at + 1}${MARK}`);
  });
  const tokens = lex(numbered.join('\n'));
  const { found } = read(tokens);
  const [inText, inDetail] = [
    numbersIn(found.map(({ text }) => text)),
    numbersIn(found.map(({ detail = '' }) => detail)),
  ];
  const isTaken = (line: number) =>
    inText.has(line) || (inDetail.has(line) && !OPEN_BOX.test(rows[line - 1] as string));
  const examples = examplesIn(tokens);
  const hidden = numbersIn(examples.map(({ raw }) => raw));
  // A fence that lacks its end takes the next one's start for it, so then no example can be trusted.
  const [first] = examples.some(({ isOpen }) => isOpen) ? hidden : [];
  if (first !== undefined) {
    throw new InputError(
      `Line ${first} of ${name} looks like an item, but a code fence is left open, and may hide it. Close the fence.`,
    );
  }
  return [...numbersIn(numbered)].filter((line) => !isTaken(line) && !hidden.has(line));
}

export interface Reading {
  entries: Wording[];
  /** How many list entries and headings of a file with checkboxes were left as notes. */
  notes: number;
  /** The numbers of the lines that look like items and are none, as in a quote or a table. */
  passedOver: number[];
}

export function parseChecklist(markdown: string, name: string): Reading {
  const text = plain(markdown)
    .split('\n')
    .map((row) => row.trimEnd())
    .join('\n')
    .replace(/\u00a0/g, ' ')
    .replace(/^([ \t]*)[•◦▪–][ \t]/gm, '$1- ');
  if (TOO_DEEP.test(text)) throw new InputError(`${name} nests its lists more than 20 deep. Flatten them.`);
  const front = FRONT_MATTER.exec(text);
  const isFront = front?.index === 0 && splitAtBoxes(front[0]).length === 1;
  const body = isFront ? text.replace(FRONT_MATTER, (matter) => matter.replace(/.+/g, '')) : text;
  const { found, all } = read(lex(body));
  if (found.length > MAX_ITEMS)
    throw new InputError(`${name} has ${found.length} items; the limit is ${MAX_ITEMS}. Split it.`);
  const taken = new Set(found.map((entry) => entry.text));
  const notes = all.filter(
    (entry) =>
      !taken.has(entry.text) &&
      !found.some(({ detail, under }) => detail?.includes(entry.text) || under?.includes(clip(entry.text, MAX_UNDER))),
  );
  const hasBoxes = found.some(({ boxed }) => boxed);
  return {
    entries: found.map(({ boxed: _, ...entry }) => entry),
    notes: notes.length,
    passedOver: linesPassedOver(body, hasBoxes, name),
  };
}
