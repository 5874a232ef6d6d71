import type { Answer } from '../codex/answers.ts';
import type { Project } from '../run/project.ts';

export function protocolFallback(_project: Project): Answer {
  return {};
}
