import type { Command } from 'commander';

export function addUninstall(_program: Command): void {}
