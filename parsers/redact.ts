import type { Redact } from './clean.ts';

const PRIVATE_KEY = /-----BEGIN [A-Z ]*PRIVATE KEY-----[\s\S]*?(?:-----END [A-Z ]*PRIVATE KEY-----|$)/g;

/** Replaces each recognised secret with `[redacted:kind]`. */
export const redactSecrets: Redact = (text) => text.replace(PRIVATE_KEY, '[redacted:private-key]');
