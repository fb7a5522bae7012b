import { hash } from 'node:crypto';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Store } from '../../store/database.ts';
import { BlockFilters, PREFIX_BYTES } from '../../store/id-filters.ts';
import { placeFormat1Store } from '../support/released.ts';
import { Sandbox } from '../support/sandbox.ts';

const BLOCK = 32_768;
const idOf = (n) => hash('sha256', String(n)).slice(0, 32);
/** Enough unknown ids to make the index build its filters. */
const STRANGERS = Array.from({ length: 3000 }, (_, n) => idOf(`stranger ${n}`));

const open = (box = new Sandbox()) => new Store(box.path('store.db'));

function put(store, ...rows) {
  const insert = `INSERT INTO records (n, id, kind, thread, time_ms, time_inferred, rev, claim, progress)
    VALUES (?, unhex(?), 'note', 1, 0, 0, 1, 0, 0)`;
  for (const n of rows) store.sql(insert).run(n, idOf(n));
}

function expectFound(store, rows, more = STRANGERS) {
  const found = store.ids.rowsOf([...more, ...rows.map(idOf)]);
  expect(Object.fromEntries(found)).toEqual(Object.fromEntries(rows.map((n) => [idOf(n), n])));
}

test('ids are found in every block, with filters and without, also when another process adds rows', () => {
  const box = new Sandbox();
  const [store, other] = [open(box), open(box)];
  const rows = Array.from({ length: 900 }, (_, index) => 1 + index * 211).filter((n) => n >> 15 !== 2);
  store.transaction(() => put(store, ...rows));
  expectFound(store, rows, []);
  expectFound(store, rows);
  const later = [rows.at(-1) + 1, 7 * BLOCK - 1, 7 * BLOCK];
  put(other, ...later);
  expectFound(store, [...rows, ...later]);
});

test('ids are found in more blocks than share one table of filters', () => {
  const store = open();
  const rows = Array.from({ length: 70 }, (_, block) => block * BLOCK + 1);
  store.transaction(() => put(store, ...rows));
  expectFound(store, rows);
});

test('a filter rules out nearly all ids of other blocks', () => {
  const filters = new BlockFilters();
  const blocks = [0, 1].map((block) => Array.from({ length: BLOCK }, (_, n) => idOf(block * BLOCK + n)));
  for (const ids of blocks) filters.add(Buffer.from(ids.map((id) => id.slice(0, 2 * PREFIX_BYTES)).join(''), 'hex'));
  const [first, second] = filters.likelyIn(blocks[1]);
  expect(second).toHaveLength(BLOCK);
  expect(first.length).toBeLessThan(BLOCK / 1000);
});

test('a block that takes rows again after the last ones were deleted is not skipped', () => {
  const box = new Sandbox();
  const [store, other] = [open(box), open(box)];
  put(store, 1, BLOCK);
  expectFound(store, [1, BLOCK]);
  other.sql('DELETE FROM records WHERE n = ?').run(BLOCK);
  put(other, 2, BLOCK + 1);
  expectFound(store, [1, 2, BLOCK + 1]);
});

test('a block that a failed transaction had filled is not skipped', () => {
  const store = open();
  const fail = () => {
    put(store, 1, BLOCK);
    expectFound(store, [1, BLOCK]);
    throw new Error('The disk is full.');
  };
  expect(() => store.transaction(fail)).toThrow('The disk is full.');
  put(store, 2, BLOCK + 1);
  expectFound(store, [2, BLOCK + 1]);
});

test('a store of format 1 is sound after its index of ids is replaced', () => {
  const box = new Sandbox();
  placeFormat1Store(box);
  const store = new Store(join(box.home, 'store.db'));
  expect(store.db.pragma('integrity_check', { simple: true })).toBe('ok');
  const rows = store.sql('SELECT lower(hex(id)), n FROM records').raw().all();
  expect(rows.length).toBeGreaterThan(100);
  expect(store.ids.rowsOf(rows.map(([id]) => id))).toEqual(new Map(rows));
  expect(store.db.pragma('index_list(records)').filter(({ origin }) => origin === 'u')).toEqual([]);
});
