/** What each op does to the stand-in's data, above all when it is sent twice. */

export class Refusal extends Error {
  constructor(status, code, more = {}, headers = {}) {
    super(code);
    this.reply = { status, headers, body: { detail: { code, message: code.toLowerCase(), ...more } } };
  }
}

export function emptyData() {
  return {
    /** Conversation logging. On a real server it is off for a new namespace. */
    logging: true,
    observations: new Map(),
    /** How many observations were ever queued for extraction. */
    crystallized: 0,
    turns: new Map(),
    usage: new Map(),
    runs: new Map(),
    /** The ids of finished runs that a `run.begin` opened again. */
    reopened: [],
    notes: new Map(),
    /** Each key's revisions, oldest first. */
    briefs: new Map(),
    /** Every `memory.set_from_messages`, each of which pays a model. */
    extractions: [],
  };
}

const keyOf = (body, ...parts) => JSON.stringify([body.org, body.namespace, ...parts]);
const noteKey = (body) => keyOf(body, body.agent, body.user_id, body.session_id, body.run_id, body.block_key);
const now = () => new Date().toISOString();
const revisionsIn = (data, { namespace }) => [...data.briefs.values()].filter(([one]) => one.namespace === namespace);

export const HANDLERS = {
  'observe.record'(body, data) {
    const { agent, session_id, tool_name, tool_input, tool_output, file_paths, error } = body;
    const key = keyOf(body, agent, session_id, tool_name, tool_input, tool_output, file_paths, error);
    data.observations.set(key, { ...body, crystallized: false });
    return { memory_key: `obs:${session_id}:${data.observations.size}`, kind: error ? 'error' : 'tool' };
  },
  'observe.crystallize'({ session_id, max_observations = 500 }, data) {
    const due = [...data.observations.values()]
      .filter((row) => row.session_id === session_id && !row.crystallized)
      .slice(0, max_observations);
    for (const row of due) row.crystallized = true;
    data.crystallized += due.length;
    return { enqueued: due.length };
  },
  'conversation.append'(body, data) {
    const { agent, thread_id, msg_id = `${body.role} ${body.content}` } = body;
    const key = keyOf(body, agent, thread_id, msg_id);
    if (!data.logging) return { msg_id, stored: false, reason: 'logging_disabled' };
    if (data.turns.has(key)) return { msg_id, stored: false, reason: 'duplicate' };
    data.turns.set(key, body);
    return { msg_id, ts: now(), stored: true };
  },
  'cost.record_turns'(body, data) {
    const { session_id, turns } = body;
    for (const turn of turns)
      data.usage.set(keyOf(body, session_id, turn.message_id, turn.turn_at?.slice(0, 7)), { session_id, ...turn });
    return { recorded: turns.length, priced: turns.length, unpriced_models: [] };
  },
  'run.begin'(body, data) {
    const earlier = data.runs.get(keyOf(body, body.run_id));
    if (earlier && earlier.status !== 'active') data.reopened.push(body.run_id);
    const run = { ...body, status: 'active', started_at: earlier?.started_at ?? now(), completed_at: '' };
    data.runs.set(keyOf(body, body.run_id), run);
    return { run_id: run.run_id, status: run.status, started_at: run.started_at };
  },
  'run.complete'(body, data) {
    const run = data.runs.get(keyOf(body, body.run_id));
    if (!run) throw new Refusal(404, 'RESOURCE_NOT_FOUND');
    Object.assign(run, body, { completed_at: now(), metadata: { ...run.metadata, ...body.metadata } });
    return { status: run.status, duration_ms: run.duration_ms };
  },
  'run.get'(body, data) {
    const run = data.runs.get(keyOf(body, body.run_id));
    return { found: run !== undefined, run: run ?? null };
  },
  'working_memory.set'(body, data) {
    const version = Number(process.hrtime.bigint()) + 2 ** 60;
    data.notes.set(noteKey(body), { ...body, version, updated_at: now() });
    return { version, value_length: body.content.length };
  },
  'working_memory.get'(body, data) {
    return { found: data.notes.has(noteKey(body)), ...data.notes.get(noteKey(body)) };
  },
  'session.brief_save'(body, data) {
    const { brief_key = `session/${body.session_id}`, session_id, event_cursor, trigger = 'manual' } = body;
    const revisions = data.briefs.get(keyOf(body, brief_key)) ?? [];
    const unchanged = (reason) => ({ brief_key, revision: revisions.length, changed: false, reason });
    const latest = revisions.at(-1);
    if (!data.logging && !['manual', 'model'].includes(trigger)) return unchanged('recording_off');
    if (event_cursor && !body.sections && latest?.session_id === session_id && latest.event_cursor === event_cursor)
      return unchanged('already-saved');
    const revision = revisions.length + 1;
    data.briefs.set(keyOf(body, brief_key), [...revisions, { ...body, brief_key, revision, savedMs: Date.now() }]);
    return { brief_key, revision, changed: true };
  },
  'session.brief_list'(body, data) {
    const briefs = revisionsIn(data, body)
      .map((revisions) => revisions.at(-1))
      .filter(({ project }) => !body.project || project === body.project)
      .map(({ brief_key, revision, branch, savedMs }) => {
        return { brief_key, revision, branch, age_seconds: Math.floor((Date.now() - savedMs) / 1000) };
      });
    return { briefs: briefs.slice(0, body.limit ?? 10), rendered: briefs.map((brief) => brief.brief_key).join('\n') };
  },
  'session.brief_get'(body, data) {
    const [field, wanted] = Object.entries({
      brief_key: body.brief_key,
      session_id: body.from_session,
      project: body.project,
    }).find(([, value]) => value);
    const brief = revisionsIn(data, body)
      .flat()
      .findLast((revision) => revision[field] === wanted);
    const rendered = brief?.events?.map((event) => event.text).join('\n');
    return { found: brief !== undefined, revision: brief?.revision, rendered };
  },
  'memory.set_from_messages'(body, data) {
    return { deferred: body.defer === true, queue_id: String(data.extractions.push(body)) };
  },
  'namespace.get': (_, data) => ({ found: true, conversation_logging_enabled: data.logging }),
};
