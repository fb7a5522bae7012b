import { expect, test } from 'vitest';
import { startReceiver } from '../support/receiver.ts';
import { Sandbox } from '../support/sandbox.ts';
import { LAST_YEAR_MS, Session } from '../support/transcript.ts';

test('a destination starts from when it is first seen, says so, and still gets the session record', async () => {
  const receiver = await startReceiver();
  const box = new Sandbox({ destinations: [receiver.destination({ since: undefined })] });
  const session = new Session({ startMs: LAST_YEAR_MS });
  box.write(session.file, session.turn('Before', 'Old reply'));
  expect((await box.run(['backfill'])).stderr).toMatch(/team: \d+ records from before .* left out/);
  session.clockMs = undefined;
  box.append(session.file, session.turn('After', 'New reply'));
  expect((await box.run(['flush', '--final'])).stderr).toContain('left out');
  expect(receiver.texts()).toEqual(['After', 'New reply']);
  expect(receiver.accepted.find(({ sessionId }) => sessionId)).toMatchObject({
    kind: 'session',
    sessionId: session.id,
  });
  box.configure({ destinations: [receiver.destination({ since: 'all' })] });
  expect(await box.run(['flush'])).toMatchObject({ code: 0, stderr: '' });
  expect(receiver.texts()).toContain('Before');
});

test("today's redact and exclude rules apply to what was stored before them", async () => {
  const receiver = await startReceiver();
  const box = new Sandbox({ destinations: [receiver.destination()] });
  for (const [cwd, prompt] of [
    ['/work/shop', 'Refund CUST-123456'],
    [box.path('private/diary'), 'Dear diary'],
  ]) {
    const session = new Session({ cwd, startMs: LAST_YEAR_MS });
    box.write(session.file, session.turn(prompt));
  }
  await box.ok(['backfill']);
  box.configure({ destinations: [receiver.destination()], redact: ['CUST-\\d{6}'], exclude: ['~/private/**'] });
  await box.ok(['flush']);
  const sent = receiver.requests.map(({ text }) => text).join('');
  expect(sent).toContain('Refund [redacted');
  expect(sent).not.toMatch(/CUST-1|diary/);
});

test('include and exclude choose by repository or path, and widening them sends the rest', async () => {
  const receiver = await startReceiver();
  const box = new Sandbox({
    destinations: [receiver.destination({ include: ['acme/*', '~/notes'], exclude: ['acme/payroll'] })],
  });
  for (const name of ['acme/shop', 'acme/payroll', 'me/blog', 'notes/deep']) {
    box.write(`${name}/.git/HEAD`, 'ref: refs/heads/main\n');
    box.write(`${name}/.git/config`, `[remote "origin"]\n\turl = https://example.com/${name}.git\n`);
    const session = new Session({ cwd: box.path(name), startMs: LAST_YEAR_MS });
    box.write(session.file, [session.prompt(name)]);
  }
  await box.ok(['flush', '--final']);
  expect(receiver.texts().sort()).toEqual(['acme/shop', 'notes/deep']);
  box.configure({ destinations: [receiver.destination()] });
  await box.ok(['flush']);
  expect(receiver.texts()).toHaveLength(4);
});

test('metadata holds no text, command or path, and plans stay local', async () => {
  const [lean, full] = [await startReceiver(), await startReceiver()];
  const box = new Sandbox({
    destinations: [lean.destination({ name: 'lean', content: 'metadata' }), full.destination()],
  });
  const session = new Session({ cwd: '/WORDS/shop', startMs: LAST_YEAR_MS });
  box.write(session.file, [
    session.prompt('WORDS in a prompt'),
    ...session.tool('Bash', { command: 'echo WORDS' }, 'WORDS', true),
    ...session.tool('Write', { file_path: '/WORDS/a.js', content: 'WORDS' }),
    ...session.tool('ExitPlanMode', { plan: 'The PLAN itself' }),
    session.reply('WORDS in a reply'),
    { type: 'custom-title', customTitle: 'WORDS', sessionId: session.id },
  ]);
  await box.ok(['flush', '--final']);
  expect(JSON.stringify(lean.accepted)).not.toMatch(/WORDS|PLAN/);
  expect(lean.records().filter(({ kind }) => kind === 'usage')).toEqual(await box.records('--kind', 'usage'));
  expect(JSON.stringify(full.accepted)).toContain('WORDS');
  expect(JSON.stringify(full.accepted)).not.toContain('PLAN');
  expect(await box.records('--kind', 'plan')).toMatchObject([{ text: 'The PLAN itself', shared: false }]);
});
