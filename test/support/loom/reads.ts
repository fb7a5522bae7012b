/** Adds the operations that steering reads to a stand-in. Their requests are checked; their answers are the test's. */
import * as z from 'zod';
import { IDENTITY, int, list, shape, TENANT, text } from './schemas.ts';

export const CODE_SCOPE = { org: 'acme', namespace: 'code-shop' };
export const INDEXED_COMMIT = 'c0ffee0123456789c0ffee0123456789c0ffee01';

const SECTIONS = ['working_memory', 'profile', 'memories', 'procedures', 'decisions', 'knowledge', 'runs'];
const budget = int(200, 12_000);
const flag = z.boolean();
/** A real server would take a call that names no namespace, and answer from another repository. */
const code = (required, optional) => shape({ ...TENANT, ...required }, optional);
const change = { files: list(text(), 50), diff: text(200_000, 1) };

const SCHEMAS = {
  'context.pack': shape(IDENTITY, {
    query: text(),
    mode: z.enum(['startup', 'task', 'debug', 'handoff']),
    token_budget: budget,
    top_k: int(1, 20),
    session_block: text(80),
    only_sections: list(z.enum(SECTIONS), 12),
    include_runs: flag,
    runs_limit: int(1, 50),
  }),
  'memory.for_file': shape(
    { ...TENANT, path: text(1024, 1) },
    { tags: list(text(), 16), top_k: int(1, 50), token_budget: int(50, 4000), extra_namespaces: list(text(), 2) },
  ),
  'code.repos': shape({}, { repo: text(256), repos: list(text(256), 8) }),
  'code.index_status': code(),
  'code.map': code({ token_budget: int(100) }),
  'code.search': code(
    { query: text(Infinity, 1) },
    { top_k: int(1, 25), token_budget: budget, bodies: z.enum(['auto', 'none']), annotate: flag },
  ),
  'code.symbol': code(
    { name: text() },
    { include_body: flag, include_history: flag, include_examples: flag, include_lessons: flag },
  ),
  'code.impact': code({}, { ...change, depth: int(1, 2), per_hop_limit: int(1, 500) }),
  'code.test_gate': code({}, { ...change, depth: int(1, 3), limit: int(1, 200) }),
  'code.outcome': code(
    { action: z.enum(['shunt_hit', 'shunt_pass']) },
    { source: text(64), targets: list(text(), 50), spans: list(text(), 50), tokens_saved: int(0, 1e9) },
  ),
  'tracker.duplicate_check': code({ title: text(500, 1) }, { top_k: int(1, 50) }),
  'namespace.validate': shape(TENANT, { keys: list(text(), 200), sample_limit: int(0, 50) }),
  'namespace.audit': shape(TENANT, { window_seconds: int(60, 7_776_000), sample_limit: int(0, 50) }),
  'task.counts': shape(TENANT),
  'collection.list': shape({ org: text() }, { limit: int(1, 10_000) }),
};

const cartTotal = {
  path: 'src/cart.ts',
  start_line: 1,
  end_line: 3,
  symbol: 'cartTotal',
  signature: 'function cartTotal(items)',
};

/** A server with `acme/shop` indexed, and something to say on every subject. */
function fullAnswers() {
  return {
    'context.pack': {
      rendered: 'Prices are kept in cents.',
      blocks: [{ section: 'memories', rendered: 'Totals round half up. by=ana', citations: ['rounding'] }],
      section_meta: { memories: { abstain: false, retrieval_confidence: 0.8 } },
    },
    'memory.for_file': { total: 1, rendered: 'Never use floats here. (by ana)' },
    'code.repos': {
      repos: [{ ...CODE_SCOPE, repo: 'Acme/Shop', branch: 'main', readable: true, primary_namespace: 'code-shop' }],
    },
    'code.index_status': { repo: 'Acme/Shop', git_head: INDEXED_COMMIT, path_prefixes: ['src/'] },
    'code.map': { map: 'src/cart.ts is the hub' },
    'code.search': { abstain: false, retrieval_confidence: 0.7, results: [cartTotal] },
    'code.symbol': { definitions: [cartTotal] },
    'code.impact': {
      touched_symbols: [{ qualified_name: 'cartTotal' }],
      impacted_symbols: [{ qualified_name: 'checkout', path: 'src/checkout.ts', hop: 1 }],
      by_hop_counts: { 1: 7 },
      impacted_tests: [{ test_path: 'test/cart.test.ts' }],
      co_change_missing: [{ path: 'src/big.ts', prs: 4, of: 5 }],
    },
    'code.test_gate': {
      obligations: true,
      tests: [{ test_path: 'test/cart.test.ts', run: 'vitest run test/cart.test.ts' }],
      untested: [{ qualified_name: 'discount', path: 'src/cart.ts', start_line: 9 }],
    },
    'code.outcome': { recorded: true },
    'tracker.duplicate_check': {
      verdict: 'duplicate_of',
      items: [{ number: 41, title: 'Cart total ignores quantity', state: 'open', url: 'https://example.com/41' }],
    },
    'namespace.validate': {
      findings: [
        {
          check: 'open_conflict',
          severity: 'error',
          count: 1,
          samples: [{ memory_key: 'rounding' }],
          detail: 'Resolve it.',
        },
        { check: 'expired', severity: 'warning', count: 0, samples: [] },
      ],
    },
    'namespace.audit': {
      findings: [{ code: 'double_encoded', severity: 'critical', count: 12, remedy: 'Store objects.' }],
    },
    'task.counts': {
      counts: [
        { inbox: 'bugs', status: 'triage', n: 2 },
        { inbox: 'bugs', status: 'todo', n: 1 },
        { inbox: 'bugs', status: 'done', n: 40 },
      ],
    },
    'collection.list': {
      collections: [
        { namespace: 'col-runbooks', role: 'viewer', description: 'On-call notes' },
        { namespace: 'col-me', role: 'admin', personal: true },
      ],
    },
  };
}

/** A test changes what the server says by assigning to `loom.answers[op]`: a result, or a function of the request. */
export function withReads(loom) {
  loom.token = loom.grant({ namespaces: ['team', '*'] });
  loom.answers = fullAnswers();
  Object.assign(loom.schemas, SCHEMAS);
  for (const op of Object.keys(SCHEMAS))
    loom.handlers[op] = (body) => (typeof loom.answers[op] === 'function' ? loom.answers[op](body) : loom.answers[op]);
  return loom;
}
