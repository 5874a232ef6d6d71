import type { ComponentChildren } from 'preact';
import type { AuditView, CommandView } from '../server/audit-view.ts';
import { useApi } from './data.ts';
import { duration } from './format.ts';
import { Card, Findings, Mark, Names, Output, Pending } from './parts.tsx';
import { useKept } from './place.ts';

function Log({ id, name }: { id: string; name: string }) {
  const { data, error } = useApi<{ text: string }>(`runs/${id}/logs/${encodeURIComponent(name)}`);
  return data ? <Output text={data.text || 'The command printed nothing.'} /> : <Pending error={error} />;
}

function LogFold({ id, name, children }: { id: string; name: string; children: ComponentChildren }) {
  const [open, setOpen] = useKept(`${id} ${name}`, false);
  return (
    <details class="fold" open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{children}</summary>
      {open && <Log id={id} name={name} />}
    </details>
  );
}

function Command({ id, command }: { id: string; command: CommandView }) {
  return (
    <LogFold id={id} name={command.log}>
      <Mark tone={command.passed ? 'good' : 'bad'} />
      <code>{command.run}</code>
      <span class="facts">
        <span>{command.label}</span>
        <span>{command.outcome}</span>
        {command.ms !== null && <span>{duration(command.ms)}</span>}
      </span>
    </LogFold>
  );
}

export function Failures({ id, audit }: { id: string; audit: AuditView }) {
  const { verdict, reasons, failures, failing, commands } = audit;
  const couldRun = verdict !== 'not-run';
  if (failures.length === 0 && couldRun && failing.length === 0) return null;
  return (
    <Card title={failures.length > 0 ? 'Why it failed' : couldRun ? 'Already failing before' : 'Why it could not run'}>
      {!couldRun && <Findings tone="warn" texts={reasons} />}
      {failures.map(({ text, items = [], evidence, log }, at) => (
        <div key={at} class="stack">
          <Findings tone="bad" texts={[text]} />
          <Names label="In full" names={items} />
          {evidence && <Output text={evidence} />}
          {log && !commands.some((command) => command.log === log) && (
            <LogFold id={id} name={log}>
              The whole log
            </LogFold>
          )}
        </div>
      ))}
      {failing.length > 0 && failures.length > 0 && <h3>Failing tests</h3>}
      <Names label="Failing tests" names={failing} />
    </Card>
  );
}

export function Commands({ id, audit: { commands } }: { id: string; audit: AuditView }) {
  return (
    <section class="stack" aria-label="Commands and logs">
      <h2>Commands and logs</h2>
      {commands.length === 0 && <p class="quiet">No command was run.</p>}
      {commands.map((command, at) => (
        <Command key={at} id={id} command={command} />
      ))}
    </section>
  );
}
