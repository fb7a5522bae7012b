const FIRST_MS = 250;
const LONGEST_MS = 60_000;
export const LONGEST_RETRY_AFTER_MS = 86_400_000;

/** Doubles with each failure in a row. The jitter keeps a fleet from returning all at once after an outage. */
export function backoffMs(failures: number, retryAfterMs = 0): number {
  const ceilingMs = Math.min(LONGEST_MS, FIRST_MS * 2 ** (failures - 1));
  const askedMs = Math.min(retryAfterMs, LONGEST_RETRY_AFTER_MS) * (1 + Math.random() / 10);
  return Math.max(askedMs, ceilingMs * (0.5 + Math.random() / 2));
}
