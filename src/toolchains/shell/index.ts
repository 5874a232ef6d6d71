import type { Toolchain } from '../toolchain.ts';
import { settings } from './settings.ts';

export const shell: Toolchain = { name: 'shell', settings };
