import type { Fixture } from '../fixture.ts';
import type { Running } from '../processes.ts';

export const FAULTS = ['kill', 'sleep', 'full disk'] as const;
export type Fault = (typeof FAULTS)[number];

/** Every limit of a scenario's, in seconds. A sleep is longer. */
export const LIMIT = 40;

export const HARMS = [
  'lost file',
  'lost round',
  'false PASS',
  'stray process',
  'sleep counted',
  'full disk not named',
  'wrong end',
] as const;
export type Harm = [kind: (typeof HARMS)[number], detail: string];

export const harmsOf = (kind: Harm[0], details: string[]): Harm[] => details.map((detail) => [kind, detail]);

export interface Ended {
  exitCode?: number;
  /** What the user was told, and what the last manager was. */
  told: string;
  heard?: string;
}

export interface Victims {
  find(): Running[];
  /** What the manual tells a user to run after this kill. */
  remedy?: string[];
}

/** One copy of a scenario's repository, through any number of tries of its command. */
export interface Subject {
  attempt(env: Record<string, string>): Promise<Ended>;
  isFinished(ended: Ended): boolean;
  /** Whom a kill may hit, besides the one process that was at work and besides all of them. */
  victims?: Victims[];
  /** What must not be so at any time. */
  harms(ended: Ended): Promise<Harm[]> | Harm[];
  /** What must not be so once it is finished. */
  finalHarms(fault: Fault): Promise<Harm[]> | Harm[];
}

export interface Scenario {
  /** Called once. Each case starts from a copy. */
  prepare(): Promise<Fixture>;
  /** `undisturbed` has been taken to the end with no fault. */
  subject(fixture: Fixture, undisturbed: Fixture): Subject;
  /** The most faults in one case. */
  faults: number;
  /** Whether a try goes on from where the last one ended, so that the faults can be spread over the whole. */
  resumes?: boolean;
}

/** Runs the kit's command with no limit that a sleep could reach. */
export async function attemptKit(fixture: Fixture, args: string[], options: object): Promise<Ended> {
  const { exitCode, stdout, stderr } = await fixture.kit(args, { timeout: 900_000, ...options });
  return { exitCode, told: `${stdout}\n${stderr}` };
}

/** The keys whose values differ. */
export const differences = (one: Record<string, unknown>, other: Record<string, unknown>): string[] =>
  Object.keys({ ...one, ...other }).filter((key) => one[key] !== other[key]);
