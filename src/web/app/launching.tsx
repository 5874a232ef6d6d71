// What the forms that start `lh-codex-kit run` have in common.
import { useState } from 'preact/hooks';
import type { Launched } from '../server/launcher.ts';
import { ApiError } from './api.ts';
import { type Action, useAction } from './data.ts';
import { Notice } from './parts.tsx';
import { chosenSettings } from './settings.tsx';
import { useStored } from './stored.ts';

/** The text being typed. It stays until the server has it on record, so that nothing is lost. */
export function useDraft(key: string): [string, (text: string | null) => void] {
  const [draft, setDraft] = useStored(sessionStorage, `lh-${key}`);
  return [draft ?? '', setDraft];
}

export interface Launching extends Action {
  /** Says whether `run` took it. */
  launch(path: string, body: object): Promise<boolean>;
}

export function useLaunch(): Launching {
  const action = useAction();
  const [refusal, setRefusal] = useState<ApiError>();
  async function launch(path: string, body: object): Promise<boolean> {
    setRefusal(undefined);
    const answer = await action.send<Launched>(path, { ...body, settings: chosenSettings() });
    if (answer?.refusal) setRefusal(new ApiError(202, answer.refusal));
    return answer?.refusal === null;
  }
  return { ...action, error: action.error ?? refusal, launch };
}

/** An error that belongs to no one field. */
export function Refused({ error }: Pick<Action, 'error'>) {
  return error && !error.field ? <Notice tone="bad" title="That did not go ahead" text={error.message} /> : null;
}
