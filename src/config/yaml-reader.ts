import { closest, distance } from 'fastest-levenshtein';
import { isAlias, isMap, isScalar, isSeq, LineCounter, type ParsedNode, parseDocument, type Scalar } from 'yaml';
import { InputError } from '../system/errors.ts';
import { pasteFault } from '../system/pasted.ts';
import { clip, oneLine } from '../system/text.ts';

const USE_A_BLOCK = 'Put text and commands on a line of their own after `|`, and quote paths.';

const WRAP_COLUMN = 78;

interface Source {
  file: string;
  text: string;
  /** The line of the file that holds an offset of `text`. */
  lineAt(offset: number): number;
}

/**
 * A place in a YAML document, read as the type that the caller expects. YAML silently misreads much of what people
 * and models write (`run: ! grep`, `step: Fix #842`), so every such form is refused here, with its line.
 */
export class Field {
  constructor(
    private readonly source: Source,
    private readonly node: ParsedNode | null,
    readonly name: string,
    private readonly offset: number,
  ) {
    if (isAlias(node) || node?.anchor) this.fail(`starts with * or &, which YAML reads as a reference. ${USE_A_BLOCK}`);
    if (node?.tag) this.fail(`starts with !, which YAML would drop. ${USE_A_BLOCK}`);
  }

  fail(problem: string): never {
    const subject = this.name ? `\`${clip(oneLine(this.name), 60)}\` ` : '';
    throw new InputError(`${this.source.file}, line ${this.source.lineAt(this.offset)}: ${subject}${problem}`);
  }

  get isMap(): boolean {
    return isMap(this.node);
  }

  get isEmpty(): boolean {
    return (
      this.node === null || (isScalar(this.node) && this.node.type === 'PLAIN' && /^(|~|null)$/.test(this.node.source))
    );
  }

  private scalar(): Scalar.Parsed {
    if (this.isEmpty) this.fail('is empty.');
    if (!isScalar(this.node)) this.fail(`must be text, but YAML reads it as a list or a map. ${USE_A_BLOCK}`);
    return this.node;
  }

  /** A name, a number or a path: a comment may follow it. */
  word(): string {
    const value = String(this.scalar().value).trim();
    if (!value) this.fail('is empty.');
    if (/[^\P{Cc}\n\t]/u.test(value)) {
      this.fail(`holds a control character; in double quotes a backslash makes one. ${USE_A_BLOCK}`);
    }
    return value;
  }

  /** Globs, one to an item or a line. One that is misread matches nothing, and so guards nothing without a word. */
  globs(): string[] {
    return this.items().flatMap((item) => {
      const value = item.word();
      const { type, range } = item.scalar();
      const written = type === 'PLAIN' ? this.source.text.slice(range[0], range[1]) : '';
      const fault = pasteFault(written, 1);
      if (fault) item.fail(`would match nothing: ${fault}.`);
      if (/[\n,]\s|^-/.test(written.replace(/\{.*?\}/g, ''))) {
        item.fail('would be read as one path. Write a list, as in ["a", "b"], or quote it if it is one.');
      }
      return value.split('\n').flatMap((glob) => glob.trim() || []);
    });
  }

  private trailingComment(): string | undefined {
    const node = this.scalar();
    return node.type === 'PLAIN' ? /^[ \t]+#.*/.exec(this.source.text.slice(node.range[1]))?.[0] : undefined;
  }

  /** Prose. A `#` after it is a comment only when it is set well apart. */
  text(): string {
    const comment = this.trailingComment();
    if (comment && !/^(\s{2,}|\t)#(\s|$)/.test(comment)) this.fail(`would be cut at the #. ${USE_A_BLOCK}`);
    return this.word();
  }

  /** Prose that decides nothing, so it is taken as written whatever YAML makes of a `:` or a `#` in it. */
  verbatim(): string {
    if (isScalar(this.node) && !this.isEmpty) return this.word() + (this.trailingComment() ?? '');
    return this.source.text.slice(this.node?.range[0], this.node?.range[1]).trim();
  }

  /** Shell text. A `#` after it is a comment only when a shell would think so too. */
  command(): string {
    const value = this.word();
    const comment = this.trailingComment();
    const openQuote = /['"]/.test(value.replace(/\\.|'[^']*'|"(\\.|[^"\\])*"/g, ''));
    if (comment && (openQuote || !/^\s+#(\s|$)/.test(comment))) this.fail(`would be cut at the #. ${USE_A_BLOCK}`);
    const { type, range } = this.scalar();
    const { text } = this.source;
    const rows = text.slice(text.lastIndexOf('\n', range[0]) + 1, range[1]).split('\n');
    if (type === 'PLAIN' && !isWrapped(rows)) {
      this.fail(`spans lines, which YAML would join into one. ${USE_A_BLOCK}`);
    }
    return value;
  }

  choice<T extends string>(options: readonly T[]): T {
    const value = this.word();
    const match = options.find((option) => option === value.toLowerCase());
    return match ?? this.fail(`cannot be "${clip(oneLine(value), 40)}". Use one of: ${options.join(', ')}.`);
  }

  flag(): boolean {
    return ['true', 'yes'].includes(this.choice(['true', 'false', 'yes', 'no']));
  }

  integer(min: number, max: number): number {
    const value = this.word();
    if (/^\d+$/.test(value) && Number(value) >= min && Number(value) <= max) return Number(value);
    return this.fail(`must be a whole number from ${min} to ${max}, not "${clip(oneLine(value), 40)}".`);
  }

  /** The items of a list. A single value counts as a list of one. */
  items(): Field[] {
    if (!isSeq(this.node)) return this.isEmpty ? [] : [this];
    const written = this.source.text.slice(this.node.range[0], this.node.range[1]);
    if (/^\[\s+(-[a-z]+|!)\s/.test(written))
      this.fail(`looks like a shell test, but YAML reads a list. ${USE_A_BLOCK}`);
    return this.node.items.map((item) => new Field(this.source, item, this.name, item.range[0]));
  }

  entries(expected: string): Field[] {
    if (this.isEmpty) return [];
    if (!isMap(this.node)) this.fail(`must be lines of the form \`${expected}\`.`);
    return this.node.items.map(({ key, value }) => {
      const offset = key?.range[0] ?? this.offset;
      return new Field(this.source, value, new Field(this.source, key, this.name, offset).word(), offset);
    });
  }

  /** A map with these keys and no others. A key with no value is left out. */
  fields<Key extends string>(keys: readonly Key[]): Partial<Record<Key, Field>> {
    const found: Partial<Record<Key, Field>> = {};
    for (const field of this.entries('key: value')) {
      const key =
        keys.find((known) => known === field.name) ?? field.fail(`is not a known key. ${hint(field.name, keys)}`);
      if (!field.isEmpty) found[key] = field;
    }
    return found;
  }
}

/** Whether each line break is where a formatter would put one: before a word that did not fit. Any other may start a second command. */
function isWrapped(rows: string[]): boolean {
  return rows.slice(1).every((row, index) => {
    const previous = rows[index] as string;
    return !previous.endsWith('\\') && `${previous} ${row.trim().split(' ')[0]}`.length >= WRAP_COLUMN;
  });
}

function hint(unknown: string, keys: readonly string[]): string {
  const name = unknown.toLowerCase().slice(0, 60);
  const near = keys.find((key) => key.length > 3 && name.startsWith(key)) ?? closest(name, keys);
  const likely = name.startsWith(near) || distance(name, near) <= Math.max(2, near.length / 3);
  return likely ? `Did you mean \`${near}\`?` : `The keys are: ${keys.join(', ')}.`;
}

/** `firstLine` is the line of `file` on which the YAML starts. Every scalar is read as text, never as a guessed type. */
export function readYaml(yaml: string, file: string, firstLine = 1): Field {
  const text = yaml.replace(/\r\n?/g, '\n');
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { schema: 'failsafe', lineCounter, prettyErrors: false });
  const source: Source = { file, text, lineAt: (offset) => lineCounter.linePos(offset).line + firstLine - 1 };
  const [error] = document.errors;
  if (error) {
    const fault = pasteFault(text, lineCounter.linePos(error.pos[0]).line);
    const hint = fault || /TAB_AS_INDENT|DUPLICATE_KEY/.test(error.code) ? '' : ` ${USE_A_BLOCK}`;
    new Field(source, null, '', error.pos[0]).fail(`not valid YAML (${fault ?? oneLine(error.message)}).${hint}`);
  }
  return new Field(source, document.contents, '', document.contents?.range[0] ?? 0);
}
