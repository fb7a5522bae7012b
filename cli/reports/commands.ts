import { InvalidArgumentError, type Command } from 'commander';
import { RECORD_KINDS, type Kind } from '../../parsers/records.ts';
import { timeArgument } from '../arguments.ts';

export function reportCommands(program: Command): void {
  program
    .command('export')
    .description('print records as NDJSON')
    .option('--kind <kind>', 'only these kinds (repeatable, or a comma list)', kindsArgument)
    .option('--session <id>', 'only this session')
    .option('--since <when>', 'a date, or an age such as 7d', timeArgument)
    .option('--as <destination>', 'show exactly what would be sent there')
    .option('--json', 'accepted for symmetry: the output is always NDJSON')
    .action(async (flags) => (await import('./export.ts')).exportRecords(flags));
}

function kindsArgument(text: string, earlier: Kind[] = []): Kind[] {
  const kinds = text.split(',') as Kind[];
  if (kinds.every((kind) => RECORD_KINDS.includes(kind))) return [...earlier, ...kinds];
  throw new InvalidArgumentError(`The kinds are ${RECORD_KINDS.join(', ')}.`);
}
