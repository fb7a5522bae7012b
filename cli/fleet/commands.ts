import type { Command } from 'commander';
import { timeArgument } from '../arguments.ts';

export function fleetCommands(program: Command): void {
  program
    .command('fleet')
    .description("show the state of the team's devices, from their heartbeats in ClickHouse")
    .option('--from <destination>', 'which ClickHouse destination (default: the only one)')
    .option('--check', 'exit 1 if any device is silent, untrusted or tampered')
    .option('--silent-after <age>', 'how long without a heartbeat is silence (default: 3d)', timeArgument)
    .option('--since <when>', 'only devices heard from since this date or age', timeArgument)
    .option('--json', 'print JSON')
    .action(async (flags) => (await import('./fleet.ts')).fleet(flags));
}
