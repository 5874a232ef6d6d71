import { relative, sep } from 'node:path';
import type { Answer } from '../hosts/answer.ts';
import type { ToolEvent } from '../hosts/events.ts';
import type { Host } from '../hosts/host.ts';
import { LAYOUT } from '../hosts/layout.ts';
import type { Project } from '../project/project.ts';
import { isWithin } from '../system/paths.ts';
import { Recent } from '../system/recent.ts';
import { clipStart, oneLine } from '../system/text.ts';
import { addLedgerFigures } from './figures.ts';
import { modeReader } from './mode.ts';
import { type ThreadContext, ThreadLedger } from './thread.ts';

/** Where one server has all of a host's threads, few of them are at work at once. */
const MAX_THREADS = 4;
const STATE_FOLDER = `${sep}${LAYOUT.state}${sep}`;

interface Thread {
  context: ThreadContext;
  ledger?: ThreadLedger;
}

/** Answers each tool event for the ledger. It lives as long as the resident server. */
export function ledgerHandler(project: Project, host: Host): (event: ToolEvent) => Answer {
  const threads = new Recent<string, Thread>(MAX_THREADS);
  const modeNow = modeReader(project);
  let mode = modeNow();

  const contextOf = ({ transcript }: ToolEvent): ThreadContext => {
    // A read is answered from memory only where the transcript proves what the model was shown.
    const conversation = transcript === null ? undefined : host.conversation?.(transcript);
    const inRepository = (path: string) => isWithin(project.repo.root, path);
    return {
      conversation,
      // The loop tells of its own files. Where the permissions are not known, a read must also prove itself.
      mayRead: (path) => !path.includes(STATE_FOLDER) && (conversation?.access?.allows(path) ?? inRepository(path)),
      nameOf: (path) => {
        const name = inRepository(path) ? relative(project.cwd, path) : path;
        return clipStart(oneLine(name.split(sep).join('/')), 120);
      },
      commonDir: project.repo.commonDir,
      count: (figures) => void addLedgerFigures(project.repo.privateDir, figures),
    };
  };

  return (event) => {
    const id = `${event.agent ?? event.session} ${event.transcript}`;
    const thread = threads.get(id) ?? { context: contextOf(event) };
    threads.set(id, thread);
    // Taken out while it works, so that records which a fault has left half made are dropped.
    const kept = thread.ledger;
    thread.ledger = undefined;
    if (event.kind === 'before-tool') mode = modeNow();
    if (mode === 'off') return {};
    const intact = thread.context.conversation?.catchUp() ?? true;
    if (event.kind === 'compacted') return {};
    const ledger = (intact && kept) || new ThreadLedger(thread.context);
    const answer = ledger[event.kind === 'before-tool' ? 'before' : 'after'](event, mode === 'full');
    thread.ledger = ledger;
    return answer;
  };
}
