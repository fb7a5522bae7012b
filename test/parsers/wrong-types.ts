const WRONG = [null, 7, 'text', [], [null], { toString: null }];

/** Every copy of a line in which one value, at any depth, is replaced by one of another type. */
export function withWrongTypes(value) {
  if (typeof value !== 'object' || value === null) return [];
  return Object.keys(value).flatMap((key) =>
    [...WRONG, ...withWrongTypes(value[key])].map((wrong) => Object.assign(structuredClone(value), { [key]: wrong })),
  );
}
