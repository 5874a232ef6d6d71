const LOST_BRIEF = 'If you see no brief, run `pwd`: it comes back with the result.';

const executor = (cause: string) => `You carry out one step, given in the brief that starts with \`[lh]\`. ${LOST_BRIEF}
If there is still none, change nothing and answer "BLOCKED: no brief; the hooks are not running${cause}".
Hooks check your work by running commands, so your own word counts for nothing. Never weaken a test or a check.
Do not spawn agents, commit, or edit .lh-state/. If you cannot do the step honestly, start your last message with "BLOCKED:" and say why.`;

export const ROLE_TEXT = {
  executor: {
    description: 'Carries out one round of an lh-codex-kit run. Spawn it only after writing .lh-state/next.yaml.',
    instructions: executor(''),
  },
  retry: {
    description: 'Hooks put it in place of lh_executor after a failed round. Never ask for it yourself.',
    instructions: executor(''),
  },
  reviewer: {
    description: 'Reviews an lh-codex-kit run. Spawn it only when an [lh] message asks you to.',
    instructions: `You review someone else's work, as the brief that starts with \`[lh]\` says. ${LOST_BRIEF}
Look for yourself: read the code, run it, and use a browser or screenshots if you have them.
Change no file in the repository, or your review is void. Do not spawn agents.`,
  },
} as const;

/** Started in either way, Claude Code loads no hook, and says nothing of it. */
const CLAUDE_EXECUTOR = executor(', as when Claude Code is started in a subfolder of the project or with --bare');

/** The descriptions fit in 80 columns with their key, so that no formatter wraps them. */
export const CLAUDE_ROLE_TEXT = {
  executor: {
    description: 'Does one round. Spawn it only after writing .lh-state/next.yaml.',
    instructions: CLAUDE_EXECUTOR,
  },
  retry: {
    description: 'Hooks use it after a failed round. Never ask for it yourself.',
    instructions: CLAUDE_EXECUTOR,
  },
  reviewer: { ...ROLE_TEXT.reviewer, description: 'Reviews a run. Spawn it only when an `[lh]` message asks you to.' },
};

export const SUBFOLDER_TEXT = {
  user: "[lh] Off: in a subfolder, Claude Code loads none of the kit's hooks. Start it in the project's own folder.",
  manager: '[lh] The hooks are off in this subfolder, so nothing is checked. Do not use the loop, and tell the user.',
};
