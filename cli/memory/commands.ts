import type { Command } from 'commander';

export function memoryCommands(_program: Command): void {}
