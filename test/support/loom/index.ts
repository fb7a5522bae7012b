import { onTestFinished } from 'vitest';
import { LoomStandIn } from './server.ts';

/** A stand-in that lasts until the test ends. */
export async function startLoom(options = {}) {
  const loom = await new LoomStandIn(options).start();
  onTestFinished(() => loom.stop());
  return loom;
}
