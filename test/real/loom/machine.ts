// The built hook, the built daemon, a real repository and a stand-in for Loom.
import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { promisify } from 'node:util';
import { expect, onTestFinished } from 'vitest';
import { HOOK } from '../../hooks/harness.ts';
import { startLoom } from '../../support/loom/index.ts';
import { withReads } from '../../support/loom/reads.ts';
import { Sandbox } from '../../support/sandbox.ts';
import { Session } from '../../support/transcript.ts';
import { makeShop } from './shop.ts';

/** Long enough that a busy machine never turns an answer into a miss. */
const PATIENT = { LOOM_HOOK_TIMEOUT_MS: '20000' };

export async function machine({ variables, destination, hooks, daemon = true, ...config } = {}) {
  const loom = withReads(await startLoom());
  onTestFinished(() => expect(loom.invalid).toEqual([]));
  const box = new Sandbox({
    ...config,
    // Nothing is old enough to upload, so each request that the stand-in sees is steering's.
    destinations: [loom.destination({ since: '2999-01-01', variables: { ...PATIENT, ...variables }, ...destination })],
    hooks: { startDaemon: false, ...hooks },
  });
  const shop = makeShop(box.path('shop'));
  const running = daemon ? await box.daemon() : undefined;

  /** Resolves to all that the hook told the model or the user. Each call is a new session unless it names one. */
  async function hook(hook_event_name, { client = 'claude-code', env, ...fields } = {}) {
    const run = promisify(execFile)(process.execPath, [HOOK, client], { env: { ...box.env, ...env } });
    const ids = { session_id: randomUUID(), tool_use_id: randomUUID() };
    run.child.stdin.end(JSON.stringify({ hook_event_name, cwd: shop.cwd, ...ids, ...fields }));
    const output = JSON.parse((await run).stdout || '{}');
    const { additionalContext, permissionDecisionReason } = output.hookSpecificOutput ?? {};
    return {
      context: additionalContext ?? output.additional_context,
      refusal: permissionDecisionReason ?? output.reason ?? output.followup_message,
      toUser: output.systemMessage,
    };
  }

  /** A session whose transcript holds these tool calls. Returns the fields that name it in a payload. */
  function worked(...calls) {
    const session = new Session({ cwd: shop.cwd });
    const path = box.write(session.file, [
      session.prompt('Fix the cart'),
      ...calls.flatMap((call) => session.tool(...call)),
    ]);
    return { session_id: session.id, transcript_path: path };
  }

  return {
    loom,
    box,
    shop,
    hook,
    worked,
    daemon: running,
    before: (tool_name, tool_input, more) => hook('PreToolUse', { tool_name, tool_input, ...more }),
    after: (tool_name, tool_input, more) => hook('PostToolUse', { tool_name, tool_input, ...more }),
    /** Everything that left the machine. */
    sent: () => loom.requests.map(({ raw }) => raw).join('\n'),
  };
}

/** The text inside the fence. */
export const fenced = (text) => /<sessiontail-data id="(\w+)">([^]*?)<\/sessiontail-data id="\1">/.exec(text)?.[2];
