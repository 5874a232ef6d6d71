import { homedir } from 'node:os';
import { join } from 'node:path';

export const usersCargoHome = (): string => process.env.CARGO_HOME || join(homedir(), '.cargo');
