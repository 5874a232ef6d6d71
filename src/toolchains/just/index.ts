import type { Toolchain } from '../toolchain.ts';
import { settings } from './settings.ts';

export const just: Toolchain = { name: 'just', settings };
