/** The user's own `redact` patterns. They run on RE2, so no pattern can make reading slow. */
import { RE2JS } from 're2js';
import type { Redact } from './clean.ts';
import { redactSecrets, replaceSecrets } from './redact.ts';
import type { Secret } from './secrets/scan.ts';

/** What redaction and caps leave in a text. Patterns see only what lies between, so a second run changes nothing. */
const MARKER = /(\[redacted:[a-z-]{1,40}\]|\n\[… \d{1,12} characters cut …\]\n)/;
const MAX_PASSES = 4;

/** Applies the built-in rules, then `userPatterns`, each of which `patternProblem` has accepted. */
export function createRedactor(userPatterns: string[]): Redact {
  if (userPatterns.length === 0) return redactSecrets;
  const patterns = userPatterns.map(compile);
  return (text) => {
    // Patterns that look at an edge, such as `\b`, can match anew beside a fresh marker.
    for (let pass = 0; pass < MAX_PASSES; pass++) {
      const builtIn = redactSecrets(text);
      text = builtIn
        .split(MARKER)
        .map((piece, index) => (index % 2 === 0 ? redactMatches(piece, patterns) : piece))
        .join('');
      if (text === builtIn) break;
    }
    return text;
  };
}

/** Says why a pattern cannot be used, or returns null. */
export function patternProblem(pattern: string): string | null {
  try {
    return compile(pattern).matches('') ? 'it matches empty text; use + in place of * or ?' : null;
  } catch (error) {
    if (/\(\?<?[=!]|\\[1-9]/.test(pattern)) return 'lookarounds and backreferences are not supported (RE2 syntax)';
    return error instanceof Error ? error.message : String(error);
  }
}

function compile(pattern: string): RE2JS {
  return RE2JS.compile(pattern, RE2JS.MULTILINE);
}

function redactMatches(text: string, patterns: RE2JS[]): string {
  const found: Secret[] = [];
  for (const pattern of patterns) {
    if (!pattern.test(text)) continue;
    for (const matcher = pattern.matcher(text); matcher.find();) {
      if (matcher.end() > matcher.start()) found.push({ start: matcher.start(), end: matcher.end(), kind: 'custom' });
    }
  }
  return found.length > 0 ? replaceSecrets(text, found) : text;
}
