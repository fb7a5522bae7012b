const DEEP = '@deep@';
const ODD_VALUES = [
  ...[null, true, 0, -1, 0.5, 1e308, 2 ** 53, '', ' ', '\0', '\ud83d', '__proto__', 'constructor', '../../etc', DEEP],
  ...['+275760-09-13T00:00:00Z', '1969-12-31T23:59:59Z', 'x'.repeat(70_000), '<'.repeat(20_000), '\n'.repeat(20_000)],
  ...[[], [null], [[]], {}, { length: 1e9 }, { toString: 1 }, { type: 'text', text: 7 }],
];

function placesIn(value, places = []) {
  if (typeof value !== 'object' || value === null) return places;
  for (const key of Object.keys(value)) placesIn(value[key], (places.push([value, key]), places));
  return places;
}

/** A JSON text with a few values removed, swapped or made odd. One of the odd values is nested 100,000 deep. */
export function mutateJson(text, roll) {
  const value = JSON.parse(text);
  for (let count = 1 + roll(3); count > 0; count--) {
    const places = placesIn(value);
    if (places.length === 0) break;
    const [[holder, key], [other, otherKey]] = [places[roll(places.length)], places[roll(places.length)]];
    const how = roll(5);
    if (how === 0) delete holder[key];
    else holder[key] = structuredClone(how === 1 ? other[otherKey] : ODD_VALUES[roll(ODD_VALUES.length)]);
  }
  return JSON.stringify(value).replace(`"${DEEP}"`, () => '['.repeat(100_000) + ']'.repeat(100_000));
}

/** Bytes with a few stretches dropped, repeated or overwritten. */
export function mutateBytes(bytes, roll) {
  for (let count = 1 + roll(4); count > 0 && bytes.length > 0; count--) {
    const from = roll(bytes.length);
    const stretch = bytes.subarray(from, from + 1 + roll(roll(2) ? 3 : 300));
    const replacement = [[], [stretch, stretch], [Buffer.from(stretch.map(() => roll(256)))]][roll(3)];
    bytes = Buffer.concat([bytes.subarray(0, from), ...replacement, bytes.subarray(from + stretch.length)]);
  }
  return bytes;
}
