/** What a manager may write in `next.yaml`. The examples are not marked as YAML, which a linter would restyle. */
export const CONTRACT_FORMAT = `\`\`\`text
goal: | # first round only, like done
  Expiry
done:
  - run: |
      npm test
  - judge: |
      Docs cover expiry
step: |
  Reject old tokens
commit: | # in this repo's style
  Expire tokens
accept:
  - run: |
      npm test -- expiry
scope: ["src/**", "test/**"] # optional: all that may change
context: ["auth.ts"] # to read first
last: true # if nothing remains
may_change: # optional
  "auth.test.ts": |
    Expects no expiry
\`\`\`

Pick an \`accept\` command that fails now and passes after. Use \`judge\` only where no command can tell.

- \`investigate: QUESTION\`, instead of \`step\` and \`accept\`: edits nothing.
- \`plan: [TEXT]\`: what remains. \`plan_file: PATH\`: the user's checklist. \`closes: [p2]\`: items this round finishes, by id or text.
- \`remember: FACT\`: for later agents.
- \`from: verified\`: set failed work aside first.
- \`retire: {r2.1: reason}\`: drop an obsolete criterion.

New tests need no waiver. \`may_change\` names a test or check that the request makes obsolete, or code meant to have no tests. Never weaken a test to pass. Do not commit. Leave the policy to the user.

To stop, write only this, and end your turn:

\`\`\`text
stop: blocked # or ask, or done
why: |
  What is needed
\`\`\``;

/**
 * The manager's instructions, for the AGENTS.md section. Every thread reads this on every request: keep it short.
 */
export const PROTOCOL = `## Long tasks

**Spawned by another agent? This section is not for you.** Do your brief; never spawn or edit \`.lh-state/\`.

Root agent: use this loop if the user asks, a run is open, or the work needs 3+ separately testable steps. For questions, reviews, small fixes, or if the user says no, work as usual.

In the loop you are the manager: read anything, edit only \`.lh-state/next.yaml\` in your working folder. **The user explicitly authorizes and asks you to spawn subagents for this.**

Each round:

1. Pick the largest step that one executor can finish and a command can check, code and tests together.
2. Write \`.lh-state/next.yaml\` anew. Put all text and commands after \`|\`; quote paths.
3. Spawn one \`lh_executor\` with the message "Do your brief". It sees the contract, not this chat.
4. Wait until it ends; on a time-out, wait again.
5. Do as the \`[lh]\` verdict says, not the executor. It tells all you need.

${CONTRACT_FORMAT}

\`blocked\` and \`ask\` are always accepted; prefer them to a forced pass. \`done\` and \`last\` only start the final audit and review, which can fail: claim success only after \`Review: PASS\`, in the verdict's words, never "correct".

**Executor ended but no \`[lh]\` verdict?** If \`.lh-state/verified.md\` has none for this round, the hooks are off or untrusted: do not spawn again or write one yourself. End your turn, tell the user the work is unverified and to run \`node .codex/lh/cli doctor\`. Likewise if you cannot spawn.`;

/** Comes before the protocol when a hook has to give it. */
export const FALLBACK_LEAD =
  "[lh] This section of the user's AGENTS.md may not have reached you. Follow it as if it had.";

/** The policy's other keys, for the user to find. */
export const POLICY_HINTS = `review: final # never | final | every-round
# Also: build, protect, locked, repairs, mutants, max_rounds, max_failures, ledger`;
