import { InputError } from '../../system/errors.ts';
import { clip, oneLine } from '../../system/text.ts';
import { LAYOUT } from '../layout.ts';
import type { Agent, Job } from './agent.ts';

/** A user's own agent: the prompt goes to its standard input, and its standard output is its last message. */
export function commandAgent(name: string, [first = '', ...rest]: string[]): Agent {
  const where = `[agents.${name}] in ${LAYOUT.settings}`;
  const argvOf = ({ model = '', state, place }: Job) =>
    [first, ...rest].map((word) =>
      word.replace(/\{(model|state|project)\}/g, (_, key: 'model') => ({ model, state, project: place.root })[key]),
    );
  return {
    efforts: [],

    async check(job, ask) {
      const takesModel = [first, ...rest].some((word) => word.includes('{model}'));
      if (takesModel !== Boolean(job.model)) {
        const flag = job.role === 'manager' ? '--model' : `--${job.role}-model`;
        throw new InputError(
          takesModel
            ? `${where} has {model}. Give it one with ${flag}.`
            : `${where} has no {model}, so it cannot take ${flag}.`,
        );
      }
      const program = argvOf(job)[0] as string;
      const found = await ask({ argv: ['/bin/sh', '-c', 'test -x "$(command -v "$0")"', program] });
      if (found.exitCode !== 0)
        throw new InputError(`${where} names \`${clip(oneLine(program), 200)}\`, which is no program here.`);
      return [];
    },

    command: (job) => ({ argv: argvOf(job), env: { LH_ROLE: job.role } }),
  };
}
