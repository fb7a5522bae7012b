import { expect, test } from 'vitest';
import { secretPrompts } from '../../hooks/duties/secret-prompts.ts';
import { findSecrets } from '../../parsers/redact.ts';
import { findBlockingSecret } from '../../parsers/secrets/blocking.ts';
import { madeUpSecrets } from '../parsers/secrets/made-up.ts';

test("the hook's short cuts pass no secret that the redactor can name", () => {
  const typed = `AWS Secret Access Key [None]: ${'aB3xQ9'.repeat(6)}Zt7k`;
  const dashed = ['glpat', 'ywmO', 'yetEkoC', 'h1', 'KTp0'].join('-');
  const texts = [...[1, 2, 3].flatMap((seed) => madeUpSecrets(seed)).map(({ text }) => text), typed, dashed];
  const named = texts.filter((text) => findSecrets(text).some(({ name }) => name));
  expect(named.slice(-2)).toEqual([typed, dashed]);
  expect(named.length).toBeGreaterThan(500);
  expect(named.filter((prompt) => !secretPrompts.applies({ prompt }) || !findBlockingSecret(prompt))).toEqual([]);
  // A character outside ASCII makes the search use every rule, which must name the same secret.
  expect(named.filter((text) => findBlockingSecret(text) !== findBlockingSecret(`${text}\né`))).toEqual([]);
});

test('a link or a path of plain words is not searched', () => {
  expect(
    secretPrompts.applies({ prompt: 'See https://example.com/acme/shop/issues/1234 and src/cart/lineItems.ts' }),
  ).toBe(false);
});
