import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { dice, FULL } from '../support/dice.ts';
import { mutateBytes, mutateJson } from '../support/mutate.ts';
import { newUser, payloadFolder } from './harness.ts';

test.each(['claude-code', 'codex', 'cursor'])(
  'no mutation of a %s payload makes the hook fail or hang',
  async (client) => {
    const roll = dice();
    const { hook } = newUser({ hooks: { recall: true, testGate: true } });
    const folder = payloadFolder(client);
    const payloads = readdirSync(folder).map((name) => readFileSync(join(folder, name)));
    for (let round = 0; round < (FULL ? 500 : 20); round++) {
      const payload = payloads[roll(payloads.length)];
      const input = roll(5) === 0 ? mutateBytes(payload, roll).toString() : mutateJson(payload.toString(), roll);
      // The harness rejects on any exit code but 0, any stderr, and any output that is no JSON.
      await expect(hook(client, input), input.slice(0, 500)).resolves.toBeTypeOf('object');
    }
  },
  3_600_000,
);
