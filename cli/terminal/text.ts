/** Text for a terminal. Stored text is untrusted: it passes through `plain` or `oneLine` before it is printed. */

/* oxlint-disable no-control-regex */
const ESCAPE_SEQUENCE = /\x1b(?:\[[0-?]{0,64}[ -/]{0,8}[@-~]|\][^\x07\x1b\n]{0,2048}(?:\x07|\x1b\\))/g;
const CONTROL = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;
/* oxlint-enable no-control-regex */

/** Removes escape sequences, control characters and direction overrides. Keeps newlines and tabs. */
export function plain(text: string): string {
  return text.replace(ESCAPE_SEQUENCE, '').replace(CONTROL, '');
}

export function oneLine(text: string): string {
  return plain(text.replace(/\s+/g, ' ')).trim();
}

function colour(code: number, reset: number): (text: string) => string {
  return (text) => {
    const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
    const wanted = FORCE_COLOR ? FORCE_COLOR !== '0' : process.stdout.isTTY && TERM !== 'dumb';
    return wanted && !NO_COLOR && text !== '' ? `\x1b[${code}m${text}\x1b[${reset}m` : text;
  };
}

export const bold = colour(1, 22);
export const dim = colour(2, 22);
export const red = colour(31, 39);
export const green = colour(32, 39);
export const yellow = colour(33, 39);
export const cyan = colour(36, 39);

export function printJson(value: unknown): void {
  console.log(JSON.stringify(value, null, 2));
}
