export type AgentRole = 'manager' | 'executor' | 'reviewer';

/** A model request that the provider turned down. */
export interface ModelFailure {
  /** `limit`: a usage limit, which ends by itself. `lasting`: only the user can fix it. `passing`: worth another try. */
  kind: 'limit' | 'lasting' | 'passing';
  /** The provider's words. */
  message: string;
  /** When a limit ends, if the provider says so. In ISO form. */
  resetsAt?: string;
  /** What the user can do, if the provider's words leave that out. Stored records spell it so. */
  fix?: string;
}

export const describeFailure = (role: AgentRole, { message }: ModelFailure): string =>
  `the ${role}'s model request failed: ${message.replace(/\.$/, '')}`;

/** As providers and Claude Code say it: "You've hit your limit", your weekly one, or your monthly spend limit. */
export const isUsageLimit = (words: string): boolean =>
  /(?<!not your )\b(usage|spend) limit\b|\bhit your .{0,30}\blimit\b|\bout of (extra usage|usage credits)\b/i.test(
    words,
  );
