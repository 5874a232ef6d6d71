import type { Command } from 'commander';

export function addStop(_program: Command): void {}
