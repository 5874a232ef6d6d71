import type { Command } from 'commander';

export function addWeb(_program: Command): void {}
