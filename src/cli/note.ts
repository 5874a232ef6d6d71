import type { Command } from 'commander';

export function addNote(_program: Command): void {}
