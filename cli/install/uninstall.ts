/** `uninstall` */
import { existsSync, readdirSync, realpathSync, rmdirSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { stopDaemon } from '../../daemon/control/background.ts';
import { reportUninstalled } from '../../daemon/services/farewell.ts';
import { NATIVE_FIX, NATIVE_PROBLEM, useWorkingNode } from '../../daemon/control/runtime.ts';
import { hasService, removeService } from '../../daemon/control/service.ts';
import { findDaemon } from '../../daemon/workspace/presence.ts';
import type { InstallableAgent } from '../../hooks/contract/settings.ts';
import { FileChanges } from '../../hooks/install/changes.ts';
import { editHooks } from '../../hooks/install/hook-edits.ts';
import { launcherPath, launcherWord } from '../../hooks/install/launchers.ts';
import { editMcpServers, ownMcpServer } from '../../hooks/install/mcp-servers.ts';
import { knownProfiles } from '../../hooks/install/profiles.ts';
import { installedAt, nothingInstalled, readReceipt, receiptPath, recordProfile } from '../../hooks/install/receipt.ts';
import { editSkills, shippedSkills } from '../../hooks/install/skills.ts';
import { editStatusLine } from '../../hooks/install/status-line.ts';
import { UsageError } from '../../machine/errors.ts';
import { findHome, pidPath, storePath, userHome } from '../../machine/home.ts';
import { PROGRAMS } from '../../machine/package.ts';
import { isWithin, shortPath } from '../../machine/paths.ts';
import { oneLine } from '../../machine/plain.ts';
import { forEachProfile } from './install.ts';

/** It needs neither a good config nor a good store. With agents named, everything else stays. */
export async function uninstall(
  named: InstallableAgent[],
  flags: { dryRun?: boolean; purge?: boolean },
): Promise<void> {
  const { dryRun, purge } = flags;
  const home = findHome();
  if (purge && named.length > 0) throw new UsageError('--purge removes everything, so it takes no agent.');
  if (purge) requireOwnHome(home);
  const canLock = await useWorkingNode();
  const wired = readReceipt(home).profiles.map(({ agent }) => agent);
  const refused = unwire(home, named, dryRun);

  const say = (done: string, planned: string): void => console.log(oneLine(dryRun ? planned : done));
  if (named.length === 0) {
    if (hasService(home)) {
      if (!dryRun) removeService(home);
      say('Removed the service.', 'Would remove the service.');
    }
    if (!canLock && existsSync(pidPath(home)))
      throw new Error(`A daemon may still be running. ${NATIVE_PROBLEM} ${NATIVE_FIX}`);
    if (canLock && (dryRun ? findDaemon(home) : await stopDaemon(home)))
      say('Stopped the daemon.', 'Would stop the daemon.');
  }
  // A bad config or store must not keep anyone from uninstalling.
  if (!dryRun && wired.length > 0 && (await reportUninstalled(home, wired).catch(() => false)))
    console.log('A heartbeat tells your destinations that the hooks are gone.');
  // Hooks that could not be removed still need their launcher.
  if (refused) throw new Error('Correct the file named above, and run `sessiontail uninstall` again.');
  if (named.length === 0 && existsSync(home)) {
    if (purge) {
      if (!dryRun) for (const path of [realpathSync(home), home]) rmSync(path, { recursive: true, force: true });
      say(`Deleted ${shortPath(home)}.`, `Would delete ${shortPath(home)}.`);
    } else {
      const launchers = PROGRAMS.map((program) => launcherPath(home, program));
      if (!dryRun) {
        for (const path of [...launchers, receiptPath(home)]) rmSync(path, { force: true });
        removeIfEmpty(launchers.map(dirname));
      }
      console.log(oneLine(`Your records and config stay in ${shortPath(home)}. \`--purge\` deletes them too.`));
    }
  }
  if (dryRun) console.log('This was a dry run: nothing was changed.');
}

/** Returns whether any profile was refused. Our entries are recognised even when the receipt is gone. */
function unwire(home: string, named: InstallableAgent[], dryRun = false): boolean {
  const receipt = readReceipt(home);
  const profiles = knownProfiles(receipt, named, ({ root }) => existsSync(root));
  const refused = forEachProfile(profiles, 'nothing to remove', (profile) => {
    const recorded = installedAt(receipt, profile);
    const installed = structuredClone(recorded ?? nothingInstalled(profile));
    const changes = new FileChanges();
    editStatusLine(changes, installed, home, 'remove');
    editHooks(changes, installed, [], launcherWord(home, 'sessiontail-hook'));
    editMcpServers(changes, installed, [ownMcpServer(home, profile)], []);
    if (recorded || changes.lines.length > 0) editSkills(changes, installed, 'remove');
    if (dryRun) return changes.lines;
    changes.apply(() => recordProfile(home, receipt, profile, undefined));
    removeIfEmpty([...installed.created, ...[...shippedSkills(profile).keys()].map(dirname)]);
    return changes.lines;
  });
  return refused.size > 0;
}

function removeIfEmpty(folders: string[]): void {
  for (const folder of folders.toSorted((a, b) => b.length - a.length)) {
    try {
      rmdirSync(folder);
    } catch {
      // It is a file, is gone, or now holds something of the user's.
    }
  }
}

/** SESSIONTAIL_HOME can name any folder, and a slip in it must not cost the user their files. */
function requireOwnHome(home: string): void {
  if (!existsSync(home)) return;
  const holdsUserHome = isWithin(realpathSync(userHome()), realpathSync(home));
  const isOurs =
    home === findHome({}) || readdirSync(home).length === 0 || [storePath(home), receiptPath(home)].some(existsSync);
  if (holdsUserHome || !isOurs)
    throw new UsageError(`${home} is not a folder of sessiontail's own, so --purge will not delete it.`);
}
