// The `check` tool: the round's audit ahead of time, or one command in the checks' sandbox.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { evidenceOf } from '../../../templates/manager.ts';
import { CHECK_ANSWER } from '../../../templates/tools.ts';
import { auditAhead } from '../../audit/ahead.ts';
import { commandIn } from '../../audit/commands.ts';
import { runsNoTests } from '../../audit/test-commands.ts';
import { hasPassed } from '../../journal/results.ts';
import type { Round, Run } from '../../journal/state.ts';
import { checksOf } from '../../journal/state.ts';
import { logsPath } from '../../project/project.ts';
import { describeOutcome, describeResult } from '../../report/describe.ts';
import { describeGaps, describeNewCode } from '../../report/new-code.ts';
import { Workspace } from '../../workspace/workspace.ts';
import { roundRules } from '../decide/rules.ts';
import type { Session } from '../session/session.ts';
import { auditorOf } from '../session/session.ts';

export async function check(session: Session, run: Run, round: Round, input: { run?: unknown }): Promise<string> {
  const named = input.run ?? '';
  if (typeof named !== 'string' || named.includes('\0')) return CHECK_ANSWER.notText;
  const auditor = auditorOf(session, run, round.turn);
  const logs = logsPath(session.project, run);
  const command = named.trim();
  const { investigate } = round.contract;
  // The suite is what takes the time, so its result should be one that stands.
  const isSuite = checksOf(run).some((each) => each.on === 'round' && each.run === command) && !runsNoTests(command);
  if (command && (investigate || !isSuite)) {
    const result = await Workspace.workingTree(auditor).run(commandIn(round.turn.dir, run.policy, command));
    const output = readFileSync(join(auditor.logs, result.log), 'utf8');
    return CHECK_ANSWER.ran(describeResult(result), result.excerpt || output, `${logs}/${result.log}`);
  }
  if (investigate) return CHECK_ANSWER.noCommands;
  const audit = await auditAhead(auditor, roundRules(run, round));
  if (!hasPassed(audit))
    return CHECK_ANSWER.fails(audit.cannotRun ?? evidenceOf(audit.failures, logs), describeGaps(audit));
  return CHECK_ANSWER.passes(
    [describeOutcome(audit), describeNewCode(audit), audit.untested?.text],
    describeGaps(audit),
  );
}
