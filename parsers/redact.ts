/** The built-in redaction. The hook bundles it, so it imports no package. docs/redaction.md lists the rules. */
import type { Redact } from './clean.ts';
import { assignmentRule } from './secrets/assignments.ts';
import { commandRules } from './secrets/commands.ts';
import { credentialRules } from './secrets/credentials.ts';
import { cueSearch } from './secrets/cues.ts';
import { findInShown, HIDDEN_CUES, hiddenCharacters } from './secrets/hidden.ts';
import { managerRules } from './secrets/managers.ts';
import { privateKeyRule } from './secrets/private-keys.ts';
import type { Rule, Secret } from './secrets/scan.ts';
import { tokenRules } from './secrets/tokens.ts';

const SHORTEST_MATCH = 7;
const MAX_PASSES = 4;
/** The kinds that say only that a secret was found by its name or place, and not what it is. */
const GENERAL_KINDS = new Set(['password', 'secret', 'token', 'authorization']);

/** Replaces each recognised secret with `[redacted:kind]`. */
export const redactSecrets: Redact = (text) => redactFound(text, findSecrets);

/** A replacement changes what its neighbours look like, so this repeats until `find` finds nothing. */
export function redactFound(text: string, find: (text: string) => Secret[]): string {
  for (let pass = 0; pass < MAX_PASSES; pass++) {
    const secrets = find(text);
    if (secrets.length === 0) break;
    text = replaceSecrets(text, secrets);
  }
  return text;
}

/** Secrets that overlap become one marker, of the kind that starts first or, failing that, says more. */
function replaceSecrets(text: string, secrets: Secret[]): string {
  const isGeneral = ({ kind }: Secret): number => Number(GENERAL_KINDS.has(kind));
  const pieces: string[] = [];
  let done = 0;
  for (const { start, end, kind } of secrets.toSorted((a, b) => a.start - b.start || isGeneral(a) - isGeneral(b))) {
    if (start >= done) pieces.push(text.slice(done, start), `[redacted:${kind}]`);
    done = Math.max(done, end);
  }
  pieces.push(text.slice(done));
  return pieces.join('');
}

let search: ((text: string) => Secret[]) | undefined;
/** While set, a search stops at the first colour code or control character, and clears this. */
let expectsPlainText = false;

const hiddenRule: Rule = {
  cues: HIDDEN_CUES,
  read(text, at) {
    if (!expectsPlainText || text.startsWith('\r\n', at - 1)) return at;
    expectsPlainText = false;
    return Infinity;
  },
};

export function allRules(): Rule[] {
  const byPlace = [...credentialRules(), ...commandRules(), ...managerRules()];
  return [hiddenRule, privateKeyRule, ...tokenRules(), ...byPlace, assignmentRule];
}

export function findSecrets(text: string): Secret[] {
  if (text.length < SHORTEST_MATCH) return [];
  search ??= cueSearch(allRules(), hiddenCharacters());
  expectsPlainText = true;
  const found = search(text);
  return expectsPlainText ? found : (findInShown(text, search) ?? search(text));
}
