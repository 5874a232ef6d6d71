import { homedir } from 'node:os';
import { join } from 'node:path';
import { commandEnv } from '../../system/environment.ts';

export const usersCargoHome = (): string => commandEnv().CARGO_HOME || join(homedir(), '.cargo');
