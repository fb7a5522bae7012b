import { randomUUID } from 'node:crypto';

/** Writes the lines of a constructed Claude Code session. With no `startMs` they are stamped with the present. */
export class Session {
  constructor({ id = randomUUID(), cwd = '/work/shop', branch = 'main', startMs = undefined } = {}) {
    Object.assign(this, { id, cwd, branch, clockMs: startMs });
    /** Relative to the user's home. */
    this.file = `.claude/projects/${cwd.replace(/[^a-zA-Z0-9]/g, '-')}/${id}.jsonl`;
  }

  line(type, message, more = {}) {
    const timestamp = new Date(this.clockMs === undefined ? Date.now() : (this.clockMs += 1000)).toISOString();
    const { id: sessionId, cwd, branch: gitBranch } = this;
    return { type, message, uuid: randomUUID(), timestamp, sessionId, cwd, gitBranch, version: '2.1.358', ...more };
  }

  prompt(text) {
    return this.line('user', { role: 'user', content: text }, { turnOrigin: 'sdk', promptSource: 'sdk' });
  }

  response(content, stop_reason, { model = 'claude-sonnet-4-5', ...usage } = {}) {
    const counts = {
      input_tokens: 10,
      output_tokens: 20,
      cache_read_input_tokens: 300,
      cache_creation_input_tokens: 40,
    };
    const id = `msg_${randomUUID().replaceAll('-', '')}`;
    return this.line('assistant', {
      id,
      role: 'assistant',
      model,
      content,
      stop_reason,
      usage: { ...counts, ...usage },
    });
  }

  reply(text, usage = {}) {
    return this.response([{ type: 'text', text }], 'end_turn', usage);
  }

  /** A call and its result, as two lines. */
  tool(name, input, output = 'ok', isError = false) {
    const id = `toolu_${randomUUID().replaceAll('-', '')}`;
    const result = { type: 'tool_result', tool_use_id: id, content: output, is_error: isError };
    return [
      this.response([{ type: 'tool_use', id, name, input }], 'tool_use'),
      this.line('user', { role: 'user', content: [result] }),
    ];
  }

  turn(prompt, reply = 'Done.') {
    return [this.prompt(prompt), this.reply(reply)];
  }

  exit() {
    return { type: 'cost-state', sessionId: this.id, totalCostUSD: 0 };
  }
}

export const LAST_YEAR_MS = Date.now() - 365 * 86_400_000;
