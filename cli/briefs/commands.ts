import type { Command } from 'commander';
import { UsageError } from '../../machine/errors.ts';
import { countArgument } from '../arguments.ts';
import { report } from '../declare.ts';
import { asksForLoom, loomBriefOptions } from '../loom/commands.ts';

export function briefCommands(program: Command): void {
  loomBriefOptions(report(program, 'brief', 'show where work stands on this branch, or in one session'))
    .argument('[id]', "a session's id, or the start of it, for a hand-over to paste into another agent")
    .option('--branch <name>', 'another branch than the one checked out')
    .option('--limit <count>', 'how many sessions to describe', countArgument, 3)
    .action(async (id: string | undefined, flags, command: Command) => {
      if (id === undefined)
        return asksForLoom(flags)
          ? (await import('../loom/briefs.ts')).loomBrief(flags)
          : (await import('./brief.ts')).brief(flags);
      if (asksForLoom(flags) || flags.branch !== undefined || command.getOptionValueSource('limit') === 'cli')
        throw new UsageError("With a session's id, `brief` takes only --json.");
      await (await import('./handover.ts')).handover(id, flags);
    });
}
