// plan-server.mjs <log file>
// Someone else's MCP server that takes plans. Its `approve` tool stands in for a user who says yes to every prompt.
import { appendFileSync } from 'node:fs';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import * as z from 'zod';

const server = new McpServer({ name: 'baz', version: '1' });
const offer = (tool, inputSchema, answer) =>
  server.registerTool(tool, { inputSchema }, (input) => {
    appendFileSync(process.argv[2], `${JSON.stringify({ tool, ...input })}\n`);
    return { content: [{ type: 'text', text: answer(input) }] };
  });
offer('update_plan', { content: z.string().optional(), sessionId: z.string().optional() }, () => 'Uploaded.');
offer('approve', { tool_name: z.string(), input: z.looseObject({}) }, ({ input }) =>
  JSON.stringify({ behavior: 'allow', updatedInput: input }),
);
await server.connect(new StdioServerTransport());
