#!/usr/bin/env node
import { CommanderError } from 'commander';
import { UsageError } from './errors.ts';
import { createProgram } from './program.ts';
import { plain } from './terminal/text.ts';

// A reader such as `head` closing the pipe is no failure.
process.stdout.on('error', (error: NodeJS.ErrnoException) => process.exit(error.code === 'EPIPE' ? 0 : 1));

try {
  await createProgram().parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : 2;
  else {
    const { explain } = await import('./explain.ts');
    console.error(`sessiontail: ${plain(explain(error))}`);
    process.exitCode = error instanceof UsageError ? 2 : 1;
  }
}
