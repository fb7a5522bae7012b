import { randomBytes } from 'node:crypto';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { listen } from '../../support/receiver.ts';

const newId = (prefix) => `${prefix}_${randomBytes(12).toString('hex')}`;

/**
 * A scripted model on loopback, which speaks Anthropic's Messages API and OpenAI's Responses API.
 *
 * `api.script(...steps)` queues one step for each coming request. When they run out the model says "Done.". A step is
 * - a string: the reply's text;
 * - `{ command }`: a call of the client's shell tool;
 * - `{ tool, input }`: a call of any tool. For Codex, add `namespace` for an MCP tool, and give a freeform tool such as
 *   `apply_patch` a string as its input;
 * - a function from the request to a step.
 */
export async function startApi() {
  const steps = [];
  const api = {
    /** Each has `body`, the same as `text`, and the `usage` that was served. */
    requests: [],
    script: (...more) => void steps.push(...more),
    /** Summed over all replies, in sessiontail's four disjoint counts. */
    served: () => totalUsage(api.requests.map((request) => request.usage)),
  };
  const server = createServer(async (incoming, response) => {
    const events = { '/v1/messages': anthropicEvents, '/v1/responses': openAiEvents }[incoming.url.split('?')[0]];
    if (!events || incoming.method !== 'POST') return response.writeHead(404).end();
    const body = await json(incoming);
    const n = api.requests.length + 1;
    const usage = { input: 1000 + 37 * n, output: 50 + 11 * n, cacheRead: 400 + 7 * n, cacheWrite: 0 };
    if (events === anthropicEvents) usage.cacheWrite = 90 + n;
    const request = { body, text: JSON.stringify(body), usage };
    api.requests.push(request);
    const next = steps.shift() ?? 'Done.';
    const step = typeof next === 'function' ? await next(request) : next;
    response.writeHead(200, { 'content-type': 'text/event-stream', 'request-id': newId('req') });
    for (const event of events(step, request))
      response.write(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
    response.end();
  });
  api.port = await listen(server);
  return api;
}

export function totalUsage(usages) {
  const sum = (key) => [key, usages.reduce((total, usage) => total + usage[key], 0)];
  return Object.fromEntries(['input', 'output', 'cacheRead', 'cacheWrite'].map(sum));
}

function anthropicEvents(step, { body, usage }) {
  const isText = typeof step === 'string';
  const { tool = 'Bash', input = { command: step.command } } = isText ? {} : step;
  const counts = {
    input_tokens: usage.input,
    output_tokens: usage.output,
    cache_read_input_tokens: usage.cacheRead,
    cache_creation_input_tokens: usage.cacheWrite,
  };
  const message = { id: newId('msg'), type: 'message', role: 'assistant', model: body.model, content: [] };
  const block = isText ? { type: 'text', text: '' } : { type: 'tool_use', id: newId('toolu'), name: tool, input: {} };
  const delta = isText
    ? { type: 'text_delta', text: step }
    : { type: 'input_json_delta', partial_json: JSON.stringify(input) };
  return [
    { type: 'message_start', message: { ...message, usage: { ...counts, output_tokens: 1 } } },
    { type: 'content_block_start', index: 0, content_block: block },
    { type: 'content_block_delta', index: 0, delta },
    { type: 'content_block_stop', index: 0 },
    { type: 'message_delta', delta: { stop_reason: isText ? 'end_turn' : 'tool_use' }, usage: counts },
    { type: 'message_stop' },
  ];
}

function openAiEvents(step, { usage }) {
  const id = newId('resp');
  const counts = {
    input_tokens: usage.input + usage.cacheRead,
    input_tokens_details: { cached_tokens: usage.cacheRead },
    output_tokens: usage.output,
    output_tokens_details: { reasoning_tokens: 0 },
    total_tokens: usage.input + usage.cacheRead + usage.output,
  };
  return [
    { type: 'response.created', response: { id } },
    { type: 'response.output_item.done', item: openAiItem(step) },
    { type: 'response.completed', response: { id, usage: counts } },
  ];
}

function openAiItem(step) {
  if (typeof step === 'string')
    return { type: 'message', id: newId('msg'), role: 'assistant', content: [{ type: 'output_text', text: step }] };
  const { tool = 'exec_command', input = { cmd: step.command }, namespace } = step;
  const call = { call_id: newId('call'), name: tool, namespace };
  return typeof input === 'string'
    ? { type: 'custom_tool_call', ...call, input }
    : { type: 'function_call', ...call, arguments: JSON.stringify(input) };
}
