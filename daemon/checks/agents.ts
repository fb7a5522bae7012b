/** `doctor`'s checks of each agent: its version, our hooks and our MCP server. */
import type { InstallableAgent } from '../../hooks/contract/settings.ts';
import { SETUPS } from '../../hooks/install/agents/all.ts';
import { REINSTALL, wiringOf, type Wiring } from '../../hooks/install/health.ts';
import { commandOf, differingEvents, wantedEntries } from '../../hooks/install/hook-entries.ts';
import { launcherPath, pathInLauncher } from '../../hooks/install/launchers.ts';
import { holdsEntry, ownMcpServer, registeredEntry } from '../../hooks/install/mcp-servers.ts';
import { knownProfiles } from '../../hooks/install/profiles.ts';
import { installedAt, readReceipt, type Installed } from '../../hooks/install/receipt.ts';
import type { HookEntry, Profile } from '../../hooks/install/setup.ts';
import { readText } from '../../machine/files.ts';
import { scriptPath } from '../../machine/package.ts';
import { shortPath } from '../../machine/paths.ts';
import { counted } from '../../machine/quantities.ts';
import type { Store } from '../../store/database.ts';
import { latestVersion } from '../../store/sessions.ts';
import type { Config } from '../config/schema.ts';
import { loomMcpServers } from '../loom/mount.ts';
import { explain } from '../workspace/explain.ts';
import { fault, ok, warning, type Check } from './check.ts';
import { Trials } from './trials.ts';

/** Without `runsTrials` it only reads the agents' settings, and starts no program. */
export async function checkAgents(
  home: string,
  config: Config | undefined,
  store: Store | undefined,
  runsTrials: boolean,
): Promise<Check[]> {
  const receipt = readReceipt(home);
  const profiles = knownProfiles(receipt, []);
  if (profiles.length === 0)
    return [
      warning('clients', 'Found no Claude Code, Codex or Cursor.', 'Install one, then run `sessiontail install`.'),
    ];
  const wirings = profiles.map((profile) => wiringOf(home, receipt, profile));
  const checks = receipt.profiles.length > 0 ? checkLaunchers(home) : [];
  const trials = runsTrials ? new Trials() : undefined;
  try {
    for (const [index, profile] of profiles.entries()) {
      const { agent, root } = profile;
      const wiring = wirings[index]!;
      const installed = installedAt(receipt, profile);
      const hooks = checkHooks(home, profile, wiring, config, trials);
      // Leaving one agent out is a choice.
      if (wiring.state === 'absent' && wirings.some(({ state }) => state !== 'absent')) hooks.status = 'warning';
      const version = checkVersion(agent, trials?.version(agent) ?? (store && latestVersion(store, agent)));
      const own = [version, hooks, ...(installed ? [await checkMcpServer(home, installed, trials)] : [])];
      if (installed && config) own.push(...checkLoomMount(home, installed, config));
      const isOnly = profiles.filter((other) => other.agent === agent).length === 1;
      for (const check of own) checks.push(isOnly ? check : { ...check, name: `${check.name} (${shortPath(root)})` });
    }
  } finally {
    trials?.close();
  }
  return checks;
}

/** After an upgrade to another place, as under nvm, the launchers still run the earlier copy. */
function checkLaunchers(home: string): Check[] {
  const script = scriptPath('sessiontail');
  const text = readText(launcherPath(home, 'sessiontail'));
  if (text === undefined || text.includes(pathInLauncher(home, script))) return [];
  return [fault('launchers', 'Hooks and the service run another copy of sessiontail than this one.', REINSTALL)];
}

function checkVersion(agent: InstallableAgent, version: string | undefined): Check {
  const name = `${agent} version`;
  const tested = SETUPS[agent].testedVersion;
  if (!version) return ok(name, 'unknown');
  if (!tested || version === tested) return ok(name, version);
  const series = (text: string): string => text.split('.', 2).join('.');
  if (series(version).localeCompare(series(tested), 'en', { numeric: true }) >= 0)
    return ok(name, `${version} (tested with ${tested})`);
  const detail = `${version} is older than ${tested}, with which the hooks are tested. Its transcripts are still read.`;
  return warning(name, detail, `Upgrade ${SETUPS[agent].title}.`);
}

/** A tampered command is never run. */
function checkHooks(
  home: string,
  profile: Profile,
  wiring: Wiring,
  config: Config | undefined,
  trials?: Trials,
): Check {
  const { state, via, entries, problem } = wiring;
  const name = `${profile.agent} hooks`;
  const reported = problem && fault(name, `${state}: ${problem.text}`, problem.fix);
  if (reported && state !== 'untrusted') return reported;

  // Reinstalling can void an approval, so it comes first.
  const outline = (all: HookEntry[]): HookEntry[] => all.map((entry) => ({ ...entry, handler: {} }));
  const wanted = config ? wantedEntries(home, profile, config) : entries;
  const stale =
    via === 'install' ? differingEvents(entries, wanted) : differingEvents(outline(entries), outline(wanted));
  if (stale.length > 0) {
    const detail = `out of date: config now needs other hooks at ${stale.join(', ')} than those from ${via}.`;
    const deliver = 'Deliver the output of `sessiontail install --print-managed` again.';
    return fault(name, detail, via === 'managed settings' ? deliver : REINSTALL);
  }
  if (!entries[0]) return ok(name, 'none needed: every duty is off');
  const failure = trials?.hook(profile.agent, commandOf(entries[0]), via === 'the plugin' ? 'inherited' : 'bare');
  if (failure) {
    const fix = via === 'managed settings' ? 'Install sessiontail and Node for all users.' : REINSTALL;
    return fault(name, `The hook failed a trial run: ${failure}.`, fix);
  }
  const events = entries.map(({ event }) => event).join(', ');
  return (
    reported ?? ok(name, `${events}${via === 'install' ? '' : `, from ${via}`}${trials ? '; a trial run passed' : ''}`)
  );
}

async function checkMcpServer(home: string, installed: Installed, trials?: Trials): Promise<Check> {
  const name = `${installed.agent} mcp`;
  const file = shortPath(installed.mcpFile);
  const server = ownMcpServer(home, installed);
  let registered;
  try {
    registered = registeredEntry(installed, server.name);
  } catch (error) {
    return fault(name, explain(error), 'Correct that file.');
  }
  if (registered && !installed.mcpServers.includes(server.name))
    return ok(name, `"${server.name}" is your own entry, and was not tried`);
  if (!holdsEntry(registered, server))
    return fault(name, `"${server.name}" is ${registered ? 'altered in' : 'missing from'} ${file}.`, REINSTALL);
  if (!trials) return ok(name, `"${server.name}" is registered`);
  return trials.mcpServer(server.entry).then(
    (tools) => ok(name, `"${server.name}" starts, and offers ${counted(tools, 'tool')}`),
    (error: unknown) => fault(name, `"${server.name}" does not start: ${explain(error)}`, REINSTALL),
  );
}

/** Compares the entry for Loom's MCP server with config. The server is not tried, since `doctor` sends nothing. */
function checkLoomMount(home: string, installed: Installed, config: Config): Check[] {
  const name = `${installed.agent} loom mcp`;
  const [wanted] = loomMcpServers(home, installed, config);
  const isOurs = installed.mcpServers.includes('loom');
  if (!wanted && !isOurs) return [];
  try {
    const registered = registeredEntry(installed, 'loom');
    if (registered && !isOurs) return [ok(name, '"loom" is your own entry')];
    if (wanted && holdsEntry(registered, wanted)) return [ok(name, '"loom" is mounted')];
    const state = !wanted ? 'no longer wanted' : registered ? 'out of date' : 'not mounted';
    return [fault(name, `Loom's MCP server is ${state}.`, REINSTALL)];
  } catch (error) {
    return [fault(name, explain(error), 'Correct that file.')];
  }
}
