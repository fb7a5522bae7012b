#!/usr/bin/env node
/** `sessiontail-hook <client>`. Whatever happens, it exits 0 with an answer that the client accepts. */
import { writeSync } from 'node:fs';
import { readHookConfig } from './config.ts';
import { findHome } from './contract/paths.ts';
import { CLIENTS } from './contract/settings.ts';
import { DIALECTS } from './dialects/all.ts';
import type { Answer } from './dialects/dialect.ts';
import { DUTIES } from './duties/all.ts';
import type { HookEvent } from './event.ts';
import { runDuties } from './run.ts';
import { readPayload, writeOutput } from './stdio.ts';

const client = CLIENTS.find((name) => name === process.argv[2]);
let dialect = DIALECTS[client ?? 'generic'];
let event: HookEvent | undefined;

async function serve(): Promise<Answer> {
  if (!client) {
    writeSync(2, `Usage: sessiontail-hook <${CLIENTS.join('|')}>, with the hook's JSON payload on stdin\n`);
    return {};
  }
  const payload = await readPayload();
  if (!payload) return {};
  // Cursor also runs the hooks that were set up for Claude Code.
  if ('cursor_version' in payload) dialect = DIALECTS.cursor;
  event = dialect.read(payload);
  if (!event) return {};
  const home = findHome();
  return runDuties(DUTIES, event, { home, config: readHookConfig(home) });
}

function finish(answer: Answer): never {
  try {
    const output = dialect.write(answer, event);
    if (output) writeOutput(`${JSON.stringify(output)}\n`);
  } finally {
    process.exit(0);
  }
}

process.on('uncaughtException', () => finish({}));
serve().then(finish, () => finish({}));
