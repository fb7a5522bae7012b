/**
 * A strict stand-in for a Loom server, on loopback. It checks a request in Loom's order: token, JSON,
 * near-miss fields, schema, role, rate limit, replay. It imports nothing of vitest, so a benchmark can use it.
 */
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { emptyData, HANDLERS, Refusal } from './ops.ts';
import { SCHEMAS, unknownKeys } from './schemas.ts';

/** Burst and refill per second. */
export const REAL_LIMITS = { default: [50, 10], memory: [100, 17], code: [60, 10] };
const ROOMY_LIMITS = { default: [1e6, 1e6], memory: [1e6, 1e6], code: [1e6, 1e6] };
const WRITES = /^(observe\.|conversation\.|cost\.|run\.(begin|complete)|code\.outcome)|\.(set|brief_save)/;
const NOT_REPLAYED = ['run.complete', 'memory.set_from_messages'];

export class LoomStandIn {
  data = emptyData();
  /** A test may replace a handler, or add an op to both. */
  schemas = { ...SCHEMAS };
  handlers = { ...HANDLERS };
  limits = ROOMY_LIMITS;
  health = { status: 'ok', ch_ok: true };
  /** Sees each request first. It may return `{status, headers, body}`, `'hang'`, `'drop'` or `'run-and-drop'`. */
  intercept = (_request) => undefined;
  /** Every request: `{op, body, headers, atMs, status}`. For other routes, `op` is the path. */
  requests = [];
  /** What was refused as invalid, or had a field ignored. A correct client leaves this empty. */
  invalid = [];
  signup = false;
  /** Agent mode: the one workload that is trusted. */
  workload = { clientId: 'ci-bot', token: 'workload-identity', lifetimeSeconds: 3600 };
  grants = new Map();
  token = this.grant();
  #buckets = new Map();
  #replays = new Map();
  #signedUp = new Set();
  #server = createServer((incoming, response) => void this.#serve(incoming, response).catch(() => response.destroy()));

  constructor(options = {}) {
    Object.assign(this, options);
  }

  /** After `stop`, it starts again on the same port with the same data. */
  async start() {
    await once(this.#server.listen(this.port ?? 0, '127.0.0.1'), 'listening');
    this.port = this.#server.address().port;
    this.url = `http://127.0.0.1:${this.port}`;
    return this;
  }

  stop() {
    this.#server.closeAllConnections();
    this.#server.close();
  }

  /** Issues a token. */
  grant({ org = 'acme', namespaces = ['team'], roles = ['writer'] } = {}) {
    const claims = { org, namespaces, roles, subject: `user-${this.grants.size}` };
    const parts = [{ alg: 'none' }, claims, Math.random()].map((part) => Buffer.from(JSON.stringify(part)));
    const token = parts.map((part) => part.toString('base64url')).join('.');
    this.grants.set(token, claims);
    return token;
  }

  /** An entry for `destinations` in config. */
  destination(more = {}) {
    return { name: 'loom', type: 'loom', url: this.url, token: this.token, since: 'all', ...more };
  }

  /** The bodies of one op's successful requests. */
  bodies(op) {
    return this.requests.filter((request) => request.op === op && request.status === 200).map(({ body }) => body);
  }

  async #serve(incoming, response) {
    const raw = await text(incoming);
    const op = incoming.url.replace(/^\/v1\//, '');
    const request = { op, raw, body: parseJson(raw), headers: incoming.headers, atMs: Date.now() };
    this.requests.push(request);
    const planned = await this.intercept(request);
    if (planned === 'hang') return;
    const reply = planned && planned !== 'run-and-drop' ? planned : this.#answer(request);
    if (typeof planned === 'string') return void response.destroy();
    request.status = reply.status ?? 200;
    response.writeHead(request.status, { 'Content-Type': 'application/json', ...reply.headers });
    response.end(typeof reply.body === 'string' ? reply.body : JSON.stringify(reply.body ?? {}));
  }

  #answer(request) {
    const { op, raw, body, headers } = request;
    const claims = this.grants.get(headers.authorization?.replace(/^Bearer /, ''));
    try {
      if (op === 'health') return { body: this.health };
      if (op === 'auth/agent-signup') return { body: this.#signUp(body) };
      if (op === '/oauth/token') return this.#exchange(new URLSearchParams(raw));
      if (op === 'whoami' && !headers.authorization) return { body: { authenticated: false } };
      if (op !== 'whoami' && !this.handlers[op]) return { status: 404, body: { detail: 'Not Found' } };
      if (!claims) throw new Refusal(401, 'AUTH_INVALID');
      return op === 'whoami' ? { body: claims } : this.#run(request, claims);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if ([400, 409, 422].includes(error.reply.status)) this.invalid.push({ op, ...error.reply.body.detail });
      return error.reply;
    }
  }

  #run({ op, raw, body, headers: sent }, { org, namespaces, roles, subject }) {
    if (!body || sent['content-type'] !== 'application/json') throw new Refusal(400, 'VALIDATION_FAILED');
    const { nearMisses, ignored } = unknownKeys(this.schemas[op], body);
    const writes = WRITES.test(op);
    if (writes && nearMisses.length > 0) throw new Refusal(422, 'UNKNOWN_ARGUMENT', { nearMisses });
    if (nearMisses.length + ignored.length > 0) this.invalid.push({ op, ignored: [...nearMisses, ...ignored] });
    const errors = this.schemas[op].safeParse(body).error?.issues.map(({ path, message }) => ({ loc: path, message }));
    if (errors) throw new Refusal(422, 'VALIDATION_FAILED', { errors });
    const mayEnter = !body.namespace || namespaces.includes('*') || namespaces.includes(body.namespace);
    if ((body.org || org) !== org || !mayEnter || (writes && !roles.includes('writer')))
      throw new Refusal(403, 'AUTH_INSUFFICIENT');
    const headers = this.#spend(op, body.namespace);

    const key = sent['idempotency-key'] && !NOT_REPLAYED.includes(op) && `${subject} ${op} ${sent['idempotency-key']}`;
    const first = this.#replays.get(key);
    if (first && first.raw !== raw) throw new Refusal(409, 'IDEMPOTENT_CONFLICT');
    if (first) return { headers: { ...headers, 'X-Idempotent-Replay': 'true' }, body: first.result };
    const result = this.handlers[op](body, this.data);
    if (key) this.#replays.set(key, { raw, result });
    return { headers, body: result };
  }

  #spend(op, namespace) {
    const limitClass = /^(memory|conversation)\.|^code\.outcome/.test(op) ? 'memory' : op.split('.')[0];
    const limits = this.limits[limitClass] ? limitClass : 'default';
    const [burst, perSecond] = this.limits[limits];
    const nowMs = performance.now();
    const { tokens, atMs } = this.#buckets.get(`${limits} ${namespace}`) ?? { tokens: burst, atMs: nowMs };
    const left = Math.min(burst, tokens + ((nowMs - atMs) / 1000) * perSecond) - 1;
    if (left < 0) {
      const seconds = Math.ceil(-left / perSecond);
      throw new Refusal(429, 'RATE_LIMITED', { retry_after_s: seconds }, { 'Retry-After': seconds });
    }
    this.#buckets.set(`${limits} ${namespace}`, { tokens: left, atMs: nowMs });
    return {
      'X-RateLimit-Limit': burst,
      'X-RateLimit-Remaining': Math.floor(left),
      'X-RateLimit-Reset': Math.ceil((burst - left) / perSecond),
    };
  }

  #signUp({ name }) {
    if (!this.signup) throw new Refusal(404, 'SELF_SIGNUP_DISABLED');
    if (this.#signedUp.has(name)) throw new Refusal(409, 'NAMESPACE_CLAIMED');
    this.#signedUp.add(name);
    const namespace = `agent-${name}`;
    const claim = { claim_code: 'claim-1234', claim_url: `${this.url}/oauth/agent-claim` };
    return { token: this.grant({ namespaces: [namespace] }), org: 'acme', namespace, ...claim };
  }

  #exchange(form) {
    const { clientId, token, lifetimeSeconds } = this.workload;
    const expected = {
      grant_type: 'urn:ietf:params:oauth:grant-type:token-exchange',
      client_id: clientId,
      subject_token: token,
      subject_token_type: 'urn:ietf:params:oauth:token-type:jwt',
    };
    if (Object.entries(expected).some(([name, value]) => form.get(name) !== value))
      return { status: 400, body: { error: 'invalid_grant' } };
    return { body: { access_token: this.grant({ namespaces: ['bots'] }), expires_in: lifetimeSeconds } };
  }
}

function parseJson(raw) {
  try {
    return JSON.parse(raw);
  } catch {
    return undefined;
  }
}
