import type { Changes, DiffFile, Page } from '../server/diffs.ts';
import type { DiffLine } from '../server/patch.ts';
import { type Pages, useApi, usePages, useTicks } from './data.ts';
import { counted, figure } from './format.ts';
import { Pending } from './parts.tsx';
import { useKept } from './place.ts';

/** What unfolds unasked: the first few files, if each is short. */
const OPEN = { files: 8, lines: 300 };

const SIGNS: Partial<Record<DiffLine['kind'], string>> = { added: '+', deleted: '−' };

function Line({ line: { kind, before, after, parts, gap } }: { line: DiffLine }) {
  return (
    <div class={`line ${kind}${gap ? ' gap' : ''}`}>
      <span>{before}</span>
      <span>{after}</span>
      <span>{SIGNS[kind]}</span>
      <code>
        {parts.map((part, at) => (at % 2 ? <mark key={at}>{part}</mark> : part))}
        {gap && <small>{gap}</small>}
      </code>
    </div>
  );
}

function Rest({ pages: { data, error, more }, noun }: { pages: Pages<Page<unknown>>; noun: string }) {
  const left = data ? data.total - data.items.length : 0;
  if (left === 0) return null;
  return (
    <>
      {error && <Pending error={error} />}
      <button type="button" class="more" onClick={more}>
        Show more ({counted(left, noun)} left)
      </button>
    </>
  );
}

function Lines({ name, path }: { name: string; path: string }) {
  const pages = usePages<Page<DiffLine>>(name, () => path);
  const { data, error } = pages;
  if (!data) return <Pending error={error} />;
  return (
    <div class="lines">
      {data.total === 0 && <p class="quiet">No lines to show.</p>}
      {data.items.map((line, at) => (
        <Line key={at} line={line} />
      ))}
      <Rest pages={pages} noun="line" />
    </div>
  );
}

function Amounts({ added, deleted }: { added: number; deleted: number }) {
  return (
    <span class="amounts">
      <span class="good">+{figure(added)}</span> <span class="bad">−{figure(deleted)}</span>
    </span>
  );
}

function File({ file, name, path, early }: { file: DiffFile; name: string; path: string; early: boolean }) {
  const size = file.lines ? file.lines.added + file.lines.deleted : 0;
  const [open, setOpen] = useKept(name, early && size > 0 && size <= OPEN.lines);
  return (
    <details class="fold" open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <code>{file.from === null ? file.path : `${file.from} → ${file.path}`}</code>
        <span class="facts">
          {file.gaps > 0 && <span class="warn">{counted(file.gaps, 'untested line')}</span>}
          {file.status !== 'modified' && <span>{file.status}</span>}
          {file.modes && <span>mode {file.modes.join(' → ')}</span>}
          {file.lines ? <Amounts {...file.lines} /> : <span>binary</span>}
        </span>
      </summary>
      {open && <Lines name={name} path={path} />}
    </details>
  );
}

interface Props {
  id: string;
  query: string;
}

/** The changes that `query` names. All its parts are asked for by one tree, since the working tree may move on. */
export function Diff({ id, query }: Props) {
  const pathOf = (had?: Changes, file = '') => `runs/${id}/changes${file}?${query}${had ? `&tree=${had.tree}` : ''}`;
  const pages = usePages<Changes>(`${id} ${query}`, pathOf);
  const { data, error } = pages;
  if (!data) return <Pending error={error} />;
  if (data.total === 0) return <p class="quiet">No file has changed.</p>;
  return (
    <div class="stack">
      <p class="facts">
        <span>{counted(data.total, 'file')}</span>
        <Amounts {...data} />
        {data.held && <span>{data.held}</span>}
      </p>
      {data.items.map((file, at) => (
        <File
          key={at}
          file={file}
          name={`${id} ${query} ${file.path}`}
          path={pathOf(data, `/${at}`)}
          early={at < OPEN.files}
        />
      ))}
      <Rest pages={pages} noun="file" />
    </div>
  );
}

/** The same for changes that lead to the working tree. It is drawn anew when that has moved. */
export function LiveDiff({ id, query }: Props) {
  const { data, error } = useApi<Changes>(`runs/${id}/changes?${query}`, `${useTicks()}`);
  return data ? <Diff key={data.tree} id={id} query={query} /> : <Pending error={error} />;
}
