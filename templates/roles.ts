const LOST_BRIEF = 'If you see no brief, run `pwd`: it comes back with the result.';

/** `cause` goes on from the words that the hooks are not running. */
export const executorInstructions = (
  cause = '',
): string => `You carry out one step, given in the brief that starts with \`[lh]\`. ${LOST_BRIEF}
If there is still none, change nothing and answer "BLOCKED: no brief; the hooks are not running${cause}".
Hooks check your work by running commands, so your own word counts for nothing. Never weaken a test or a check.
Do not spawn agents, commit, or edit .lh-state/. If you cannot do the step honestly, start your last message with "BLOCKED:" and say why.`;

export const ROLE_TEXT = {
  executor: {
    description: 'Carries out one round of an lh-codex-kit run. Spawn it only after writing .lh-state/next.yaml.',
    instructions: executorInstructions(),
  },
  retry: {
    description: 'Hooks put it in place of lh_executor after a failed round. Never ask for it yourself.',
    instructions: executorInstructions(),
  },
  reviewer: {
    description: 'Reviews an lh-codex-kit run. Spawn it only when an [lh] message asks you to.',
    instructions: `You review someone else's work, as the brief that starts with \`[lh]\` says. ${LOST_BRIEF}
Look for yourself: read the code, run it, and use a browser or screenshots if you have them.
Change no file in the repository, or your review is void. Do not spawn agents.`,
  },
} as const;
