/** Tests a Loom server and a token, and writes nothing. */
import { asArray, asString, type JsonObject } from '../../../parsers/json.ts';
import { DeliveryError } from '../../destination.ts';
import type { LoomClient } from './client.ts';
import { isRefusal } from './errors.ts';

const OLDEST_SERVER = '1.0.0';
const SEMVER = /^v?(\d+)\.(\d+)\.(\d+)(-[\w.-]+)?(?:\+[\w.-]+)?$/;

export function loggingOffWarning(namespace: string): string {
  return (
    `Conversation logging is off in the namespace ${namespace}, so Loom stores no turns or briefs. ` +
    'An admin turns it on with conversation.set_logging.'
  );
}

/** A server that gives no version, or none in SemVer, gets no warning. */
export function oldServerWarning(health: JsonObject): string | undefined {
  const [version, major, minor, patch, prerelease] = SEMVER.exec(asString(health['version']) ?? '') ?? [];
  const order = `${major}.${minor}.${patch}`.localeCompare(OLDEST_SERVER, 'en', { numeric: true });
  if (!version || order > 0 || (order === 0 && !prerelease)) return undefined;
  return `This Loom server is version ${version}, older than ${OLDEST_SERVER}. Ask its operator to upgrade it.`;
}

/** Returns what the user should know. */
export async function checkServer(client: LoomClient): Promise<string[]> {
  const health = await client.health();
  const roles = asArray((await client.whoami())['roles']);
  if (roles.length > 0 && roles.every((role) => role === 'viewer'))
    throw new DeliveryError('pause', 'This token can only read. Use one with the writer role.');
  const tenant = await client.tenant();
  const found = await client.call('namespace.get', { ...tenant }).catch((error: unknown): JsonObject => {
    if (isRefusal(error)) return {};
    throw error;
  });
  const isUnlogged = found['found'] === false || found['conversation_logging_enabled'] === false;
  const notes = [oldServerWarning(health), isUnlogged ? loggingOffWarning(tenant.namespace) : undefined];
  return notes.filter((note) => note !== undefined);
}
