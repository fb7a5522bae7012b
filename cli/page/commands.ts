import type { Command } from 'commander';

export function pageCommands(_program: Command): void {}
