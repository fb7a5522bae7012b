// Which project a session belongs to can depend on sessions that a first answer has no other reason to read.
import { expect, test } from 'vitest';
import { DAY_MS } from '../../../machine/quantities.ts';
import { overviewAt } from '../../../store/reports/overview.ts';
import { listSessions } from '../../../store/reports/sessions.ts';
import { checkout } from '../../support/checkout.ts';
import { dice } from '../../support/dice.ts';
import { Rollout } from '../../support/in-process.ts';
import { Sandbox } from '../../support/sandbox.ts';
import { LAST_YEAR_MS, Session } from '../../support/transcript.ts';
import {
  expectBrief,
  expectRecap,
  expectSessions,
  expectShow,
  expectUsage,
  history,
  padding,
  work,
} from './compare.ts';

const SESSIONS = 10;
/** Large enough that a brief outside any project does not skim them all in its first round. */
const FILE_BYTES = 400 << 10;
const CHECKOUTS = {
  'code/shop': 'acme/shop',
  'code/store': 'acme/shop',
  'code/blog': 'acme/blog',
  'me/shop': 'me/shop',
};
const REMOVED = {
  'code/shop/.claude/worktrees/x': 'acme/shop',
  'code/store.worktrees/x': 'acme/shop',
  'workspaces/store/x': 'acme/shop',
  '.codex/worktrees/x/shop': 'acme/shop',
  '.codex/worktrees/y/blog': 'acme/blog',
  'code/store/.claude/worktrees/y': 'acme/shop',
  'tmp/x': 'acme/shop',
};

function claudeSession(place, didWork) {
  const session = new Session(place);
  const lines = didWork ? work(session, 'Add refunds') : session.turn('What time is it?');
  return { file: session.file, lines: lines.toSpliced(1, 0, padding(FILE_BYTES)) };
}

function codexSession({ id, cwd, startMs, branch }, didWork, repo) {
  const rollout = new Rollout({ id, cwd, startMs, git: { branch, repository_url: `git@example.com:${repo}.git` } });
  const input = '*** Begin Patch\n*** Add File: a.js\n+a\n*** End Patch';
  const item = (payload) => rollout.line('response_item', payload);
  const lines = [
    ...rollout.head,
    rollout.line('event_msg', { type: 'user_message', message: didWork ? 'Add refunds' : 'What time is it?' }),
    item({ type: 'reasoning', summary: [], encrypted_content: 'x'.repeat(FILE_BYTES) }),
    ...(didWork
      ? [
          item({ type: 'custom_tool_call', call_id: 'c', name: 'apply_patch', input }),
          item({
            type: 'custom_tool_call_output',
            call_id: 'c',
            output: 'Success. Updated the following files:\nA a.js',
          }),
        ]
      : []),
    rollout.tokens(100),
  ];
  return { file: rollout.file, lines };
}

/** Writes a Codex session in each folder, one day after another. */
function writeCodexDays(box, folders, didWorkIn = () => true) {
  for (const [day, folder] of folders.entries()) {
    const place = { cwd: box.path(folder), startMs: LAST_YEAR_MS + day * DAY_MS };
    const { file, lines } = codexSession(place, didWorkIn(folder), { ...CHECKOUTS, ...REMOVED }[folder]);
    box.write(file.slice(1), lines);
  }
}

/** The larger seeds make rare cases, such as a folder whose repository only a removed worktree names. */
const seeds = [1, 2, 3, 4, 30, 32, 41, 82, 102, 135];

test.each(seeds)("among checkouts and removed worktrees, a first answer equals the full store's (%i)", async (seed) => {
  const roll = dice(seed * 7_654_321);
  const pick = (items) => items[roll(items.length)];
  const box = new Sandbox();
  for (const [folder, repo] of Object.entries(CHECKOUTS)) if (roll(2)) checkout(box, folder, repo);
  const ids = [];
  for (let day = 0; day < SESSIONS; day++) {
    const [folder, repo] = pick(Object.entries({ ...CHECKOUTS, ...REMOVED }));
    ids.push(`0000000${roll(3)}-${roll(3)}00${day}-7000-8000-000000000000`);
    const startMs = LAST_YEAR_MS + day * DAY_MS;
    const place = { id: ids[day], cwd: box.path(folder), branch: pick(['main', 'fix']), startMs };
    const { file, lines } = pick([claudeSession, codexSession])(place, roll(2), repo);
    box.write(file.slice(1), lines);
  }
  // With an odd seed, the background reader has stored some of the files.
  const stored = seed % 2 === 0 ? [] : ids.filter(() => roll(2));
  const machine = history(box.user, { isStored: ({ path }) => stored.some((id) => path.includes(id)) });
  const since = LAST_YEAR_MS + (SESSIONS - 1 - roll(3)) * DAY_MS;
  await expectSessions(machine, { limit: 1 + roll(3) });
  await expectSessions(machine, { limit: 1, ...pick([{ project: 'shop' }, { project: 'store' }, { branch: 'fix' }]) });
  await expectUsage(machine, { by: pick(['project', 'repo']), since: new Date(since).toISOString() });
  await expectRecap(machine, { since });
  await expectShow(machine, pick(ids).slice(0, 13));
  await expectBrief(machine, box.path(pick(Object.keys(CHECKOUTS))));
  await expectBrief(machine, '/nowhere', { limit: 1 + roll(2) });
});

test('outside any project, a brief finds old work that only its remote ties to the latest project', async () => {
  const box = new Sandbox();
  writeCodexDays(box, ['tmp/x', ...Array(4).fill('code/blog'), 'code/store'], (folder) => folder !== 'code/store');
  checkout(box, 'code/store', 'acme/shop');
  const machine = history(box.user);
  expect(overviewAt(machine.full, '/nowhere').sessions[0]).toMatchObject({ project: 'store', cwd: box.path('tmp/x') });
  await expectBrief(machine, '/nowhere', { limit: 1 });
});

test('a removed worktree does not join a folder that an old session shows to be a removed worktree too', async () => {
  const box = new Sandbox();
  writeCodexDays(box, ['code/store/.claude/worktrees/y', 'code/store', 'tmp/x']);
  const machine = history(box.user);
  expect(listSessions(machine.full, { limit: 1 })).toMatchObject([{ projectDir: box.path('tmp/x') }]);
  await expectSessions(machine, { limit: 1 });
});
