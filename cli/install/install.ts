/** `install` */
import { changesFromEnvironment, draftConfig } from '../../daemon/config/edit.ts';
import { CONFIG_VARIABLE, loadConfig } from '../../daemon/config/load.ts';
import type { Config } from '../../daemon/config/schema.ts';
import { start } from '../../daemon/control/background.ts';
import { NATIVE_FIX, NATIVE_PROBLEM, useWorkingNode } from '../../daemon/control/runtime.ts';
import { loomMcpServers } from '../../daemon/loom/mount.ts';
import type { InstallableAgent } from '../../hooks/contract/settings.ts';
import { SETUPS } from '../../hooks/install/agents/all.ts';
import { FileChanges, PartlyChanged } from '../../hooks/install/changes.ts';
import { wiringOf } from '../../hooks/install/health.ts';
import { editHooks } from '../../hooks/install/hook-edits.ts';
import { wantedEntries } from '../../hooks/install/hook-entries.ts';
import { launcherPath, launcherText } from '../../hooks/install/launchers.ts';
import { editMcpServers, ownMcpServer } from '../../hooks/install/mcp-servers.ts';
import { isPresent, knownProfiles } from '../../hooks/install/profiles.ts';
import { installedAt, nothingInstalled, readReceipt, recordProfile, saveReceipt } from '../../hooks/install/receipt.ts';
import { readFile, sha256 } from '../../hooks/install/settings-file.ts';
import type { Profile } from '../../hooks/install/setup.ts';
import { editSkills } from '../../hooks/install/skills.ts';
import { editStatusLine } from '../../hooks/install/status-line.ts';
import { UsageError } from '../../machine/errors.ts';
import { saveFile } from '../../machine/files.ts';
import { findHome, prepareHome } from '../../machine/home.ts';
import { PROGRAMS } from '../../machine/package.ts';
import { shortPath } from '../../machine/paths.ts';
import { oneLine } from '../../machine/plain.ts';
import { bold, red, yellow } from '../terminal/text.ts';

interface InstallFlags {
  dryRun?: boolean;
  start: boolean;
  statusline?: boolean;
  replaceStatusline?: boolean;
}

export async function install(named: InstallableAgent[], flags: InstallFlags): Promise<void> {
  const home = findHome();
  const profiles = knownProfiles(readReceipt(home), named, (profile) => named.length > 0 || isPresent(profile));
  const statusLine = flags.replaceStatusline ? 'replace' : flags.statusline && 'add';
  if (statusLine && profiles.every(({ agent }) => SETUPS[agent].statusLineKey === null))
    throw new UsageError(
      'Only Claude Code has a status line. To wire it, run: sessiontail install claude-code --statusline',
    );
  const config = await prepare(home, flags.dryRun);
  const receipt = readReceipt(home);
  if (profiles.length === 0)
    console.log('Found no Claude Code, Codex or Cursor. To wire one anyway, name it: sessiontail install codex');

  const refused = forEachProfile(profiles, 'already installed', (profile) => {
    const installed = structuredClone(installedAt(receipt, profile) ?? nothingInstalled(profile));
    const changes = new FileChanges();
    const servers = [ownMcpServer(home, profile), ...loomMcpServers(home, profile, config)];
    editHooks(changes, installed, wantedEntries(home, profile, config));
    if (statusLine) editStatusLine(changes, installed, home, statusLine);
    editMcpServers(changes, installed, servers, servers);
    editSkills(changes, installed, 'add');
    installed.created = [...new Set([...installed.created, ...changes.creations()])];
    if (flags.dryRun) return changes.lines;
    changes.apply(() => recordProfile(home, receipt, profile, installed));
    return changes.lines;
  });

  if (flags.dryRun) console.log('This was a dry run: nothing was changed.');
  else {
    if (flags.start) await start();
    const wirings = profiles.filter((other) => !refused.has(other)).map((each) => wiringOf(home, receipt, each));
    for (const { problem } of wirings)
      if (problem) console.log(`${oneLine(problem.text)} ${yellow(oneLine(problem.fix))}`);
    if (wirings.some(({ problem }) => !problem))
      console.log('Sessions that start from now on use this. `sessiontail doctor` checks it.');
  }
  if (refused.size > 0) {
    const states = [...refused].map(
      ([{ agent }, error]) =>
        `${SETUPS[agent].title} ${error instanceof PartlyChanged ? 'partly changed' : 'untouched'}`,
    );
    throw new Error(
      `Left ${states.join(' and ')}. Correct the file named above, and run \`sessiontail install\` again.`,
    );
  }
}

/** What hooks and the service both need: launchers for a Node that works, and the shell's settings saved in config. */
export async function prepare(home: string, dryRun = false): Promise<Config> {
  if (!(await useWorkingNode())) throw new Error(`${NATIVE_PROBLEM} ${NATIVE_FIX}`);
  let config = loadConfig(home);
  if (!dryRun) prepareHome(home);
  if (process.env[CONFIG_VARIABLE]) {
    console.log(`${CONFIG_VARIABLE} is not saved: a daemon that a hook or the service starts reads config.json.`);
  } else {
    const fromEnvironment = changesFromEnvironment(config);
    const draft = draftConfig(home, changesFromEnvironment);
    const keys = [...new Set(fromEnvironment.map(([[key]]) => key))].join(', ');
    if (keys) console.log(`${dryRun ? 'Would save' : 'Saved'} from this shell's variables to config: ${keys}.`);
    config = dryRun ? draft.config : draft.save();
  }
  if (dryRun) return config;

  const receipt = readReceipt(home);
  const launcher = launcherPath(home, 'sessiontail-hook');
  if (receipt.hookLauncherHash && receipt.hookLauncherHash !== sha256(readFile(launcher) ?? ''))
    console.log(`Restored ${oneLine(shortPath(launcher))}, which had been tampered with.`);
  for (const program of PROGRAMS) saveFile(launcherPath(home, program), launcherText(home, program), 0o700);
  const hookLauncherHash = sha256(launcherText(home, 'sessiontail-hook'));
  saveReceipt(home, { ...receipt, node: process.execPath, hookLauncherHash });
  return config;
}

/** Edits each profile and prints what happened. A bad file does not stop the others. Returns each refused one's error. */
export function forEachProfile(
  profiles: Profile[],
  ifUnchanged: string,
  edit: (profile: Profile) => string[],
): Map<Profile, unknown> {
  const refused = new Map<Profile, unknown>();
  for (const profile of profiles) {
    const title = `${bold(SETUPS[profile.agent].title)} (${oneLine(shortPath(profile.root))})`;
    try {
      const lines = edit(profile);
      console.log(lines.length > 0 ? [title, ...lines.map(oneLine)].join('\n  ') : `${title}: ${ifUnchanged}`);
    } catch (error) {
      console.error(`${title}: ${red(oneLine((error as Error).message))}`);
      refused.set(profile, error);
    }
  }
  return refused;
}
