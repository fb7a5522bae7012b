/**
 * Agents and the service run two small scripts in the home, which name the Node and the package to use. An upgrade
 * rewrites the scripts and leaves the commands alone, so Codex's approval of them holds.
 */
import { realpathSync } from 'node:fs';
import { isAbsolute, join, relative } from 'node:path';
import { DIST, PACKAGE_FOLDER, scriptPath, type Program } from '../../machine/package.ts';
import { shellWord } from '../../machine/paths.ts';
import { INSTALLABLE_AGENTS, type InstallableAgent } from '../contract/settings.ts';
import { DIALECTS } from '../dialects/all.ts';
import { programsOnPath } from './profiles.ts';

export const PLUGIN_FOLDER = join(PACKAGE_FOLDER, 'hooks/plugins/sessiontail');

/** What to print when the hook cannot run, for each agent that would block the action if it got nothing. */
const CARRY_ON = INSTALLABLE_AGENTS.flatMap((agent) => {
  const output = DIALECTS[agent].write({}, undefined);
  return output ? { agent, text: JSON.stringify(output) } : [];
});

export function launcherPath(home: string, program: Program): string {
  return join(home, 'bin', process.platform === 'win32' ? `${program}.cmd` : program);
}

/** A launcher as the first word of a shell command. */
export function launcherWord(home: string, program: Program): string {
  return (process.platform === 'win32' ? windowsWord : shellWord)(launcherPath(home, program));
}

/**
 * Agents on Windows use Git Bash, cmd or PowerShell. All three take forward slashes. To PowerShell a word that starts
 * with a quote is a string and not a command, so only the folder names that need quotes get them. Two of the shells
 * expand `$` and a backtick between double quotes.
 */
export function windowsWord(path: string): string {
  const quoted = (name: string): string =>
    /^[\p{L}\p{M}\w:.-]*$/u.test(name)
      ? name
      : name.replace(/[$`]+|[^$`]+/g, (run) => (/[$`]/.test(run) ? `'${run}'` : `"${run}"`));
  return path.split(/[\\/]/).map(quoted).join('/');
}

export const hookCommand = (home: string, agent: InstallableAgent): string =>
  `${launcherWord(home, 'sessiontail-hook')} ${agent}`;

export function launcherText(home: string, program: Program): string {
  return process.platform === 'win32' ? batchLauncher(home, program) : shellLauncher(home, program);
}

/** It needs no PATH. The hook's test for ordinary tool calls stays in the package, so that an upgrade replaces it. */
function shellLauncher(home: string, program: Program): string {
  // Homebrew's real path to Node holds a version and goes with an upgrade. The link to it stays.
  const links = programsOnPath('node').filter((path) => realpathSync(path) === process.execPath);
  const nodes = new Set([process.execPath, ...links.slice(0, 1), '/usr/local/bin/node', '/opt/homebrew/bin/node']);
  const lost =
    program === 'sessiontail'
      ? ['echo "sessiontail or its Node has moved. Run: sessiontail install" >&2', 'exit 1']
      : [...CARRY_ON.map(({ agent, text }) => `[ "$1" != ${agent} ] || echo '${text}'`), 'exit 0'];
  const isHook = program === 'sessiontail-hook';
  const run = isHook ? 'run_hook' : 'exec';
  const library = shellWord(join(DIST, 'hook.sh'));
  return `#!/bin/sh
# Written by \`sessiontail install\`.
[ -n "$SESSIONTAIL_HOME" ] || export SESSIONTAIL_HOME=${shellWord(home)}
unset NODE_OPTIONS${isHook ? ' NODE_EXTRA_CA_CERTS' : ''}
script=${shellWord(scriptPath(program))}
if [ -f "$script" ]; then${isHook ? `\n  if [ -r ${library} ]; then . ${library}; else run_hook() { exec "$@"; }; fi` : ''}
  for node in ${[...nodes].map(shellWord).join(' ')}; do
    [ ! -x "$node" ] || ${run} "$node" "$script" "$@"
  done
  node=$(command -v node)
  case $node in /*) ${run} "$node" "$script" "$@" ;; esac
fi
other=$(command -v ${program})
case $other in /*) [ "$other" -ef "$0" ] || exec "$other" "$@" ;; esac
${lost.join('\n')}
`;
}

/** A path as a launcher spells it. */
export const pathInLauncher = (home: string, path: string): string =>
  process.platform === 'win32' ? batchPath(home, path) : shellWord(path);

const isAscii = (text: string): boolean => !/[^ -~]/.test(text);

/** cmd reads a script in the console's code page. A path that starts from the script's own folder avoids a user's name. */
function batchPath(home: string, path: string): string {
  const escaped = (text: string): string => text.replaceAll('%', '%%');
  const fromScript = relative(join(home, 'bin'), path);
  return isAscii(path) || isAbsolute(fromScript) ? escaped(path) : `%~dp0${escaped(fromScript)}`;
}

function batchLauncher(home: string, program: Program): string {
  const paths = [home, scriptPath(program), process.execPath].map((path) => batchPath(home, path));
  const [ownHome, script, node] = paths;
  const carryOn = CARRY_ON.map(({ agent, text }) => `(if "%~1"=="${agent}" echo ${text})`);
  const lost = program === 'sessiontail' ? 'exit /b 1' : [...carryOn, 'exit /b 0'].join(' & ');
  const lines = [
    '@echo off',
    'rem Written by `sessiontail install`.',
    'setlocal',
    ...(paths.every(isAscii) ? [] : ['"%SystemRoot%\\System32\\chcp.com" 65001 >nul <nul']),
    `if not defined SESSIONTAIL_HOME set "SESSIONTAIL_HOME=${ownHome}"`,
    'set NODE_OPTIONS=',
    'set NoDefaultCurrentDirectoryInExePath=1',
    `set "node=${node}"`,
    'if not exist "%node%" set node=node',
    `if not exist "${script}" (${lost})`,
    `"%node%" "${script}" %*`,
  ];
  return `${lines.join('\r\n')}\r\n`;
}
