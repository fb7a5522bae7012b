/** Finds the secrets for which a prompt is refused. A hook waits for this, so it loads only the rules that name one. */
import { assignmentRule } from './assignments.ts';
import { credentialRules } from './credentials.ts';
import { cueSearch } from './cues.ts';
import { findInShown, HIDDEN_CUES } from './hidden.ts';
import { privateKeyRule } from './private-keys.ts';
import { tokenRules } from './tokens.ts';

const DOCUMENTATION = /example|placeholder|your[-_]|[-_]here$|x{8}|0{12}/i;

/** Names a cloud key, provider token or private key in `text`, such as "AWS access key". */
export function findBlockingSecret(text: string): string | null {
  // Setting up all rules takes milliseconds, so text with nothing hidden in it gets only those whose cues it holds.
  const holdsAny = (cues: string[]): boolean => cues.some((cue) => text.includes(cue));
  const isPlain = !/[^ -~\n\t]/.test(text) && !holdsAny(HIDDEN_CUES);
  const rules = [privateKeyRule, ...tokenRules(), ...credentialRules(), assignmentRule];
  const search = cueSearch(isPlain ? rules.filter(({ cues }) => holdsAny(cues)) : rules, []);
  const found = (isPlain ? undefined : findInShown(text, search)) ?? search(text);
  return found.find(({ name, start, end }) => name && !DOCUMENTATION.test(text.slice(start, end)))?.name ?? null;
}
