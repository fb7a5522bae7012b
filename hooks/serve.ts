/** From a payload to the answer on stdout. With the dialects and duties, this is the hook's second bundle. */
import type { JsonObject } from '../parsers/json.ts';
import { readHookConfig } from './config.ts';
import type { Client } from './contract/settings.ts';
import { DIALECTS } from './dialects/all.ts';
import type { Answer } from './dialects/dialect.ts';
import { DUTIES } from './duties/all.ts';
import type { HookEvent } from './event.ts';
import { runDuties } from './run.ts';
import { writeOutput } from './stdio.ts';

export interface Request {
  payload: JsonObject;
  home: string;
}

/** With no request, the client is told to carry on. */
export async function serve(client: Client, request: Request | undefined): Promise<void> {
  // Cursor also runs the hooks that were set up for Claude Code.
  const dialect = DIALECTS[request && 'cursor_version' in request.payload ? 'cursor' : client];
  let event: HookEvent | undefined;
  const answer = await new Promise<Answer>((resolve, reject) => {
    process.on('uncaughtException', reject);
    event = request && dialect.read(request.payload);
    if (!request || !event) return resolve({});
    runDuties(DUTIES, event, { home: request.home, config: readHookConfig(request.home) }).then(resolve, reject);
  }).catch(() => ({}));
  const output = dialect.write(answer, event);
  if (output) writeOutput(`${JSON.stringify(output)}\n`);
}
