import type { Command } from 'commander';

export function installCommands(_program: Command): void {}
