/** The requests that the stand-in takes. To add an op, add its schema here and its handler in ops.ts. */
import * as z from 'zod';

/** Loom counts code points, and cannot store half of a surrogate pair. */
export const text = (max = Infinity, min = 0) =>
  z
    .string()
    .refine((value) => value.isWellFormed() && [...value].length >= min && [...value].length <= max, 'bad length');
export const list = (item, max, min = 0) => z.array(item).min(min).max(max);
export const int = (min, max = Number.MAX_SAFE_INTEGER) => z.int().min(min).max(max);
export const shape = (required, optional = {}) => z.object(optional).partial().extend(required);

export const TENANT = { org: text(), namespace: z.string().regex(/^[a-z0-9][a-z0-9-]{0,127}$/) };
export const IDENTITY = { ...TENANT, agent: text() };

/** Loom would discard an offset, so the stand-in refuses one. */
const utc = z.iso.datetime();
const object = z.record(z.string(), z.unknown());
const tokens = int(0, 1e8);
const briefKey = z.string().regex(/^[A-Za-z0-9][A-Za-z0-9_.:/@+-]{0,159}$/);
const EVENT_KINDS = ['user', 'assistant', 'edit', 'command', 'error', 'read', 'search', 'tool', 'note', 'summary'];

export const SCHEMAS = {
  'observe.record': shape(
    { ...IDENTITY, tool_name: text(256, 1) },
    {
      tool_input: z.unknown(),
      tool_output: z.unknown(),
      error: text().nullable(),
      file_paths: list(text(), 64),
      tags: list(text(), 16),
      action_type: text(64),
      observed_at: utc,
      observation_date: text(),
      metadata: object,
    },
  ),
  'observe.crystallize': shape(IDENTITY, { max_observations: int(1, 2000) }),
  'conversation.append': shape(
    { ...IDENTITY, thread_id: text(), role: z.enum(['user', 'assistant', 'system', 'tool']), content: text() },
    { msg_id: text(), reasoning: text(), metadata: object, tokens: int(0) },
  ),
  'cost.record_turns': shape({
    ...TENANT,
    session_id: text(128, 1),
    turns: list(
      shape(
        { message_id: text(128, 1), model: text(128, 1) },
        {
          turn_at: utc,
          input_tokens: tokens,
          cache_read_tokens: tokens,
          cache_creation_5m_tokens: tokens,
          cache_creation_1h_tokens: tokens,
          output_tokens: tokens,
        },
      ).strict(),
      200,
      1,
    ),
  }),
  'run.begin': shape(
    { ...IDENTITY, goal: text(2000, 1) },
    { run_id: text(128), user_request: text(8000), environment: text(128), model: text(128), metadata: object },
  ),
  'run.complete': shape(
    { ...TENANT, run_id: text(128, 1), status: z.enum(['completed', 'failed', 'cancelled']) },
    {
      final_response: text(8000),
      outcome: z.enum(['positive', 'negative', 'none']),
      recalled_keys: list(text(), 500),
      memories_used: list(text(), 500),
      duration_ms: int(0),
      metadata: object,
    },
  ),
  'run.get': shape({ ...TENANT, run_id: text(128, 1) }),
  'working_memory.set': shape(IDENTITY, {
    block_key: text(80, 1),
    content: text(16_384),
    char_limit: int(1, 16_384),
  }).refine(({ content = '', char_limit = 4096 }) => [...content].length <= char_limit, 'over char_limit'),
  'working_memory.get': shape(IDENTITY, { block_key: text(80, 1) }),
  'session.brief_save': shape(IDENTITY, {
    brief_key: briefKey,
    project: text(120),
    repo: text(300),
    branch: text(200),
    head_sha: text(64),
    trigger: z.enum(['precompact', 'session_end', 'stop', 'manual', 'model']),
    events: list(
      shape({ kind: z.enum(EVENT_KINDS) }, { text: text(16_000), path: text(500), ts: utc, ref: text(120) }).strict(),
      4000,
    ),
    event_cursor: text(200),
    sections: object.nullable(),
    if_revision: int(0).nullable(),
    use_llm: z.boolean().nullable(),
  }),
  'session.brief_list': shape(IDENTITY, {
    project: text(120),
    mine_only: z.boolean(),
    from_session: text(200),
    limit: int(1, 50),
  }),
  'session.brief_get': shape(IDENTITY, {
    brief_key: briefKey,
    from_session: text(200),
    project: text(120),
    revision: int(0),
    full: z.boolean(),
    include_sections: z.boolean(),
  }),
  'memory.set_from_messages': shape(
    {
      ...IDENTITY,
      messages: list(shape({ content: text() }, { role: text(), timestamp: utc, name: text(80) }).strict(), 400, 1),
    },
    {
      defer: z.boolean(),
      extra_tags: z.array(text()),
      observation_date: z.iso.date(),
      valid_at: utc,
      recalled_keys: list(text(), 200),
      session_values: list(text(), 100),
    },
  ),
  'namespace.get': shape(TENANT),
};

const ALWAYS_ALLOWED = ['org', 'namespace', 'agent', 'user_id', 'session_id', 'run_id', 'consumer'];

/** Sorts a body's unknown keys into those that resemble a real field, and those that are only dropped. */
export function unknownKeys(schema, body) {
  const fields = [...new Set([...Object.keys(schema.shape), ...ALWAYS_ALLOWED])];
  const unknown = Object.keys(body).filter((key) => !fields.includes(key));
  const within = (a, b) => a.split('_').every((word) => b.split('_').includes(word));
  const isNear = (key) =>
    fields.some((field) => similarity(key, field) >= 0.8 || `${key}s` === field || `${field}s` === key) ||
    fields.filter((field) => within(key, field) || within(field, key)).length === 1;
  return { nearMisses: unknown.filter(isNear), ignored: unknown.filter((key) => !isNear(key)) };
}

/** Twice the longest common subsequence, over both lengths. */
function similarity(a, b) {
  let row = Array.from({ length: b.length + 1 }, () => 0);
  for (const letter of a) {
    const next = [0];
    for (let at = 0; at < b.length; at++) next.push(letter === b[at] ? row[at] + 1 : Math.max(row[at + 1], next[at]));
    row = next;
  }
  return (2 * row.at(-1)) / (a.length + b.length);
}
