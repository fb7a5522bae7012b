import { test } from 'vitest';

/** A folder of real transcripts with `recorded/` and `public/`, each with its expected figures. */
export const corpus = process.env.SESSIONTAIL_TEST_CORPUS;

export function corpusTest(name, body, timeoutMs = 120_000) {
  if (corpus) return test(name, body, timeoutMs);
  console.warn(`Skipped, since SESSIONTAIL_TEST_CORPUS is not set: ${name}`);
  return test.skip(name, body);
}
