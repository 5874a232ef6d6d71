import type { ComponentChildren } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { RollbackOutcome, RollbackPreview } from '../server/rollbacks.ts';
import type { RunView } from '../server/run-view.ts';
import { useAction } from './data.ts';
import { DialogButton } from './dialog.tsx';
import { counted, figure } from './format.ts';
import { Notice, Pending } from './parts.tsx';

const VERBS = { added: 'restore', modified: 'revert', deleted: 'remove' };

const PLACES = {
  last: { words: 'The last checkpoint', move: 'rollback', round: null },
  baseline: { words: 'The start of the run', move: 'rollback', round: 0 },
  undo: { words: 'Undo the last rollback', move: 'undo', round: null },
  redo: { words: 'Redo the rollback', move: 'redo', round: null },
} as const;

function Plan({ preview: { target, empty, files, effects } }: { preview: RollbackPreview }) {
  if (empty) return <p>Nothing to roll back: the tree is at {target}.</p>;
  return (
    <>
      <p>
        Taking the tree to {target} changes {counted(files.total, 'file')}. {effects.join(' ')}
      </p>
      {files.total > 0 && (
        <ul class="affected" aria-label="Files">
          {files.items.map(({ path, status }) => (
            <li key={path}>
              <code>{path}</code>
              <small>{VERBS[status]}</small>
            </li>
          ))}
          {files.total > files.items.length && <li>and {figure(files.total - files.items.length)} more</li>}
        </ul>
      )}
      <p class="quiet">The tree is saved first, so this can be undone. Your branch and index are left alone.</p>
    </>
  );
}

interface Props {
  id: string;
  move: string;
  round: number | null;
  close(): void;
  /** Offered once the files are restored. */
  again?: ComponentChildren;
}

function Preview({ id, move, round, close, again }: Props) {
  const { busy, error, send } = useAction();
  const [preview, setPreview] = useState<RollbackPreview>();
  const [outcome, setOutcome] = useState<RollbackOutcome>();
  const look = async () => setPreview(await send(`runs/${id}/preview`, { move, round }));
  const apply = async () => setOutcome(await send(`runs/${id}/rollback`, { plan: preview?.plan }));
  useEffect(() => void look(), []);
  return (
    <>
      {outcome && (
        <Notice
          tone="good"
          title={`The tree is at ${outcome.target}`}
          text={`What was there is saved as commit \`${outcome.saved?.slice(0, 10)}\`.`}
        />
      )}
      {!outcome && (preview && !error ? <Plan preview={preview} /> : <Pending error={error} />)}
      {!error && (outcome ?? preview)?.warnings.map((text) => <Notice key={text} tone="warn" text={text} />)}
      <div class="actions">
        {outcome && again}
        <button type="button" onClick={close}>
          {outcome ? 'Close' : 'Cancel'}
        </button>
        {!outcome && (
          <button
            type="button"
            class={error ? undefined : 'danger'}
            disabled={busy || (!error && (!preview || preview.empty))}
            onClick={error ? look : apply}
          >
            {error ? 'Preview again' : 'Restore files'}
          </button>
        )}
      </div>
    </>
  );
}

function Chooser({ run, close }: { run: RunView; close(): void }) {
  const [place, setPlace] = useState<keyof typeof PLACES>('last');
  const [moves, setMoves] = useState(0);
  const left = (name: keyof typeof PLACES) => (name === 'undo' || name === 'redo' ? run.rollbacks[name] : undefined);
  const offered = (['last', 'baseline', 'undo', 'redo'] as const).filter((name) => left(name) !== 0 || name === place);
  const again = Boolean(left(place)) && (
    <button type="button" onClick={() => setMoves(moves + 1)}>
      {place === 'undo' ? 'Undo the one before…' : 'Redo the next…'}
    </button>
  );
  return (
    <>
      <select aria-label="Go to" value={place} onChange={(event) => setPlace(event.currentTarget.value as 'last')}>
        {offered.map((name) => (
          <option key={name} value={name}>
            {PLACES[name].words}
          </option>
        ))}
      </select>
      <Preview key={`${place} ${moves}`} id={run.id} {...PLACES[place]} {...{ close, again }} />
    </>
  );
}

export function RunRollback({ run }: { run: RunView }) {
  return (
    <DialogButton label="Roll back…" title="Roll back">
      {(close) => <Chooser run={run} close={close} />}
    </DialogButton>
  );
}

export function RoundRollback({ id, round }: { id: string; round: number }) {
  return (
    <DialogButton label="Roll back to here…" title={`Roll back to round ${round}`}>
      {(close) => <Preview id={id} move="rollback" round={round} close={close} />}
    </DialogButton>
  );
}
