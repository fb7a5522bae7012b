import { expect, test } from 'vitest';
import { CART, makeShop } from './loom/shop.ts';
import { AWS_KEY } from '../hooks/harness.ts';
import { startLoom } from '../support/loom/index.ts';
import { CODE_SCOPE, withReads } from '../support/loom/reads.ts';
import { Machine } from './clients/machine.ts';

const occurrences = (text, part) => text.split(part).length - 1;
const sentTo = (loom) => loom.requests.map(({ raw }) => raw).join('\n');

/** As much of Loom's MCP endpoint as a client needs to list one tool and call it. */
function answerMcp({ op, body }) {
  if (!op.startsWith('/mcp')) return undefined;
  if (body?.id === undefined) return { status: body ? 202 : 405, body: '' };
  const result = {
    initialize: {
      protocolVersion: '2025-06-18',
      capabilities: { tools: {} },
      serverInfo: { name: 'loom', version: '1' },
    },
    'tools/list': {
      tools: [{ name: 'loom_code_outline', description: 'Outlines a file', inputSchema: { type: 'object' } }],
    },
    'tools/call': {
      content: [{ type: 'text', text: JSON.stringify({ hint_code: 'outline', hint: 'Read one span' }) }],
    },
  }[body.method];
  return {
    body: { jsonrpc: '2.0', id: body.id, ...(result ? { result } : { error: { code: -32601, message: 'No' } }) },
  };
}

async function steered() {
  const loom = withReads(await startLoom({ intercept: answerMcp }));
  const variables = { LOOM_HOOK_TIMEOUT_MS: '20000', LOOM_TOOLSET: 'coding+tracker' };
  const machine = await Machine.create({ destinations: [loom.destination({ since: '2999-01-01', variables })] });
  machine.ports.push(loom.port);
  machine.project = machine.path('work', 'indexed');
  const shop = makeShop(machine.project);
  await machine.install();
  return { loom, machine, shop };
}

function expectMounted(loom) {
  const call = loom.requests.find(({ body }) => body?.method === 'tools/call');
  expect(call.op).toBe('/mcp?toolset=coding%2Btracker');
  expect(call.headers).toMatchObject({ authorization: `Bearer ${loom.token}`, 'x-loom-code-scope': 'acme/code-shop' });
  expect(loom.invalid).toEqual([]);
}

test('in Claude Code a whole-file read is denied, naming an operation that the agent can then call', async () => {
  const { loom, machine, shop } = await steered();
  const file_path = `${shop.cwd}/src/big.ts`;
  const tool = 'mcp__loom__loom_code_outline';
  machine.api.script(
    { tool: 'Read', input: { file_path } },
    { tool, input: { path: 'src/big.ts', why: `to find ${AWS_KEY}` } },
    { tool: 'Read', input: { file_path, offset: 11, limit: 1 } },
  );
  const { requests } = await machine.claude('What does the big file declare?', { args: ['--allowedTools', tool] });
  expect(requests[0].text).toContain('Prices are kept in cents');
  expect(requests[0].text).toContain('Totals round half up');
  const denial = requests[1].body.messages
    .flatMap(({ content }) => content)
    .find((block) => block.type === 'tool_result');
  expect(denial.is_error).toBe(true);
  expect(denial.content).toContain(
    `code.outline (the tool loom_code_outline) with ${JSON.stringify({ path: 'src/big.ts', ...CODE_SCOPE })}`,
  );
  expect(requests[2].text).toContain('Loom attached this advice');
  expect(requests[3].text).toContain('const line10 = 10');
  expect(requests[3].text).not.toContain('line899');
  expect(sentTo(loom)).toContain('to find [redacted');
  expect(sentTo(loom)).not.toContain(AWS_KEY);
  expectMounted(loom);
});

test('in Codex a search is shunted, an edit is steered, and the test gate blocks the stop exactly once', async () => {
  const { loom, machine } = await steered();
  const [, oldLine] = CART.split('\n');
  const patch = `*** Begin Patch\n*** Update File: src/cart.ts\n@@\n-${oldLine}\n+  let total = 1;\n*** End Patch`;
  machine.api.script(
    { command: 'grep -rn cartTotal src' },
    { tool: 'loom_code_outline', namespace: 'mcp__loom', input: { path: 'src/cart.ts' } },
    { tool: 'apply_patch', input: patch },
    'Finished.',
    'No test applies.',
  );
  const args = ['-c', 'mcp_servers.loom.required=true'];
  const { requests, sessionId } = await machine.codex('Start the cart total at one', { args });
  expect(requests).toHaveLength(5);
  expect(requests[1].text).toContain('Call code.symbol');
  expect(requests[2].text).toContain('Loom attached this advice');
  expect(requests[3].text).toMatch(/Never use floats[^]*callers: checkout/);
  expect(occurrences(requests[4].text, 'vitest run test/cart.test.ts')).toBe(1);

  const resumed = await machine.client('codex', ['exec', 'resume', sessionId, 'Thanks']);
  expect(resumed.requests).toHaveLength(1);
  expect(loom.bodies('code.test_gate')).toHaveLength(1);
  expectMounted(loom);
});
