import fc from 'fast-check';
import { expect, test } from 'vitest';
import { cap, clip, TOOL_CAP } from '../../parsers/caps.ts';
import { clean } from '../../parsers/clean.ts';
import { redactSecrets } from '../../parsers/redact.ts';

const texts = fc.string({ unit: fc.constantFrom('a', 'é', '😀', '𝒳', '\n'), maxLength: 200, size: 'max' });

test('a cut keeps the head and tail, counts what went, and splits no character', () => {
  fc.assert(
    fc.property(texts, fc.integer({ min: 40, max: 200 }), (text, limit) => {
      const capped = cap(text, limit);
      if (text.length <= limit) return capped === text;
      const [head, count, tail] = capped.split(/\n\[… (\d+) characters cut …\]\n/);
      expect(capped.length).toBeLessThanOrEqual(limit);
      expect(text.startsWith(head) && text.endsWith(tail)).toBe(true);
      expect(head.length + Number(count) + tail.length).toBe(text.length);
      return cap(capped, limit) === capped;
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('a clip splits no character', () => {
  fc.assert(
    fc.property(texts, fc.integer({ min: 2, max: 200 }), (text, limit) => {
      const clipped = clip(text, limit);
      return clipped.length <= limit && clipped.isWellFormed() && text.startsWith(clipped.replace(/…$/, ''));
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('half a character from the client is replaced', () => {
  expect(cap('cut here \ud83d', 100)).toBe('cut here \ufffd');
});

test('a secret that lies across the cut leaves no part of itself', () => {
  const token = 'gh' + 'p_' + 'Q7'.repeat(18);
  for (let at = TOOL_CAP / 2 - 60; at < TOOL_CAP / 2; at++) {
    const { output } = clean({ output: `${' '.repeat(at)}${token}${' '.repeat(TOOL_CAP)}` }, redactSecrets);
    expect(output).not.toMatch(/ghp|Q7/);
  }
});
