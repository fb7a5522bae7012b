import { expect, test } from 'vitest';
import { startReceiver } from '../support/receiver.ts';
import { totalUsage } from './clients/api.ts';
import { Machine } from './clients/machine.ts';

const AWS_KEY = 'AKIA' + 'Q3ZT7MLX' + 'W2RB5NVC';
const KEY_BODY = 'the-body-of-a-private-key';
const occurrences = (text, part) => text.split(part).length - 1;

test.each([
  ['claude', 'codex'],
  ['codex', 'claude'],
])(
  'work in %s reaches the next session in %s, and the receiver gets exactly the tokens served',
  async (first, second) => {
    const receiver = await startReceiver();
    const machine = await Machine.create({ destinations: [receiver.destination()] });
    await machine.install();

    machine.api.script({ command: 'echo 5 > limit.txt' }, 'The limit is five; the retry header is still to do.');
    const earlier = await machine[first]('Add rate limiting to the checkout');
    expect(machine.read('work/shop/limit.txt')).toBe('5\n');
    expect(earlier.requests[0].text).toContain(`this session's id is ${earlier.sessionId}`);
    await expect.poll(() => machine.filesHolding('retry header').join()).toContain('primers');

    const [{ text }] = (await machine[second]('Carry on')).requests;
    expect(occurrences(text, '<sessiontail-data id=')).toBe(1);
    expect(text).toContain('Add rate limiting to the checkout');
    expect(text).toContain('the retry header is still to do');
    expect(text).toContain('the repository is acme/shop');

    const usage = () => receiver.records().filter((record) => record.kind === 'usage');
    await expect.poll(() => totalUsage(usage())).toEqual(machine.api.served());
    await machine.ok(['flush', '--final']);
    expect(usage()).toHaveLength(3);
    expect(totalUsage(usage())).toEqual(machine.api.served());
    // What was injected is not captured as if someone had typed it.
    const typed = receiver.records().filter((record) => record.role === 'user');
    expect(typed.map((record) => record.text).sort()).toEqual(['Add rate limiting to the checkout', 'Carry on']);
  },
);

test.each(['claude', 'codex'])(
  'in %s a secret prompt never reaches the API, and a key read is denied',
  async (client) => {
    const receiver = await startReceiver();
    const machine = await Machine.create({ destinations: [receiver.destination()] });
    const key = machine.write('.ssh/id_ed25519', KEY_BODY);
    machine.write('.ssh/id_ed25519.pub', 'the-public-half');
    await machine.install();

    expect((await machine[client](`Deploy with ${AWS_KEY}`)).requests).toEqual([]);

    const direct = client === 'claude' ? [{ tool: 'Read', input: { file_path: key } }] : [];
    machine.api.script(...direct, { command: 'cat ~/.ssh/id_ed25519' }, { command: 'cat ~/.ssh/id_ed25519.pub' });
    const { text } = (await machine[client]('Show my keys')).requests.at(-1);
    expect(occurrences(text, 'sessiontail denied this call')).toBe(direct.length + 1);
    expect(text).toContain('the-public-half');
    expect(text).not.toContain(KEY_BODY);

    const blocked = () => receiver.records().filter((record) => record.signal === 'blocked');
    await expect.poll(blocked).toHaveLength(direct.length + 2);
    await machine.ok(['flush', '--final']);
    expect(receiver.texts()).toContain('Show my keys');
    expect(receiver.requests.map((request) => request.text).join()).not.toMatch(new RegExp(`${AWS_KEY}|Deploy with`));
    expect(machine.filesHolding(AWS_KEY)).toEqual([]);
  },
);
