/** Refuses a prompt that carries a cloud key, a provider token or a private key. */
import type { Duty } from '../duty.ts';

export const secretPrompts: Duty = {
  name: 'blockSecrets',
  guard: true,
  triggers: ({ hooks }) => (hooks.blockSecrets ? [{ event: 'prompt' }] : []),

  async decide({ prompt }) {
    // Imported here so that tool calls do not pay for building its patterns.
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
