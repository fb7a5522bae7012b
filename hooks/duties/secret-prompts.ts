/** Refuses a prompt that carries a cloud key, a provider token or a private key. */
import type { Duty } from '../duty.ts';

export const secretPrompts: Duty = {
  name: 'blockSecrets',
  guard: true,
  triggers: ({ hooks }) => (hooks.blockSecrets ? [{ event: 'prompt' }] : []),
  // Each such secret runs for 20 characters without a space. Most prompts do not, and skip loading the patterns.
  applies: ({ prompt = '' }) => /\S{20}/.test(prompt),

  async decide({ prompt }) {
    const { findBlockingSecret } = await import('../../parsers/redact.ts');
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
