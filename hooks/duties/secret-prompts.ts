/** Refuses a prompt that carries a cloud key, a provider token or a private key. */
import type { Duty } from '../duty.ts';

/** What a path or a link of short words and numbers lacks: a long run, mixed digits or capitals, or an odd character. */
const NOT_JUST_WORDS = /[A-Za-z\d]{12}|[A-Za-z]\d+[A-Za-z]|\d[A-Za-z]+\d|[a-z][A-Z][A-Z_-]|[A-Z]{4}|[^ -~]/;

export const secretPrompts: Duty = {
  name: 'blockSecrets',
  guard: true,
  triggers: ({ hooks }) => (hooks.blockSecrets ? [{ event: 'prompt' }] : []),
  // Each such secret runs for 16 characters without a space. Most prompts have none, and skip loading the patterns.
  applies: ({ prompt = '' }) => prompt.split(/\s/).some((word) => word.length >= 16 && NOT_JUST_WORDS.test(word)),

  async decide({ prompt }) {
    const { findBlockingSecret } = await import('../../parsers/secrets/blocking.ts');
    const kind = prompt && findBlockingSecret(prompt);
    if (!kind) return undefined;
    return {
      refuse:
        `sessiontail did not send this prompt, because it holds a secret (${kind}). ` +
        'Take it out, or put it in an environment variable and name that instead.',
      detail: { reason: kind },
    };
  },
};
