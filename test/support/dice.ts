/** Set by `npm run soak` and `npm run fuzz`, which run the same tests for much longer. */
export const FULL = ['soak', 'fuzz'].includes(process.env.SESSIONTAIL_TEST_SCRIPT);

/** A seeded `roll(sides)`. SESSIONTAIL_TEST_SEED picks another sequence. */
export function dice(seed = Number(process.env.SESSIONTAIL_TEST_SEED ?? 20_261_225)) {
  return (sides) => (seed = (seed * 48_271) % 2_147_483_647) % sides;
}
