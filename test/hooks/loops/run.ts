// A constructed ClosedLoop run: a plugin folder, a checkout and its work folder. No daemon is ever up.
import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { newUser, payload, write } from '../harness.ts';

export const SESSION = 'session-1';
export const DONE = 'Finished. <promise>BUILT</promise>';

const RULES = {
  loop_agents: {
    'code:builder': { promise: 'BUILT', max_iterations: 3, state_file_suffix: 'builder.local.md' },
    'code:planner': { promise: 'PLANNED', validation_script: 'check.sh' },
  },
  learning_agents: { max_retries: 2, agents: ['code:builder', 'code:scout'] },
};

export function newRun({ hooks = {}, settings = '', patterns, client = 'claude-code' } = {}) {
  const user = newUser({ hooks: { primer: false, loops: true, ...hooks } });
  const project = user.checkout('shop', { origin: 'git@example.com:acme/webshop.git' });
  const workdir = join(project, 'my work');
  const plugin = join(user.user, 'plugin');
  const mapping = join(project, `.closedloop-ai/session-${SESSION}.workdir`);
  write(mapping, `${workdir}\n`);
  write(join(plugin, 'scripts/loop-agents.json'), JSON.stringify(RULES));
  const learning = patterns ? 'CLOSEDLOOP_SELF_LEARNING=true\n' : '';
  write(join(workdir, '.closedloop-ai/config.env'), `CLAUDE_PLUGIN_ROOT="${plugin}"\n${learning}${settings}`);
  if (patterns) {
    const header = 'patterns[1]{id,category,summary,confidence,seen_count,success_rate,flags,applies_to,context,repo}:';
    const rows = patterns.map((row) => `  ${row}`);
    write(join(user.user, '.closedloop-ai/learnings/org-patterns.toon'), ['# Ours', '', header, ...rows].join('\r\n'));
  }

  const send = (name, changes, options) =>
    user.hook(client, payload(client, name, { session_id: SESSION, cwd: project, ...changes }), options);
  const agent = (type, id = 'a1') => {
    const who = { agent_id: id, agent_type: type, agent_transcript_path: null };
    return {
      start: (changes) => send('SubagentStart', { ...who, ...changes }),
      stop: (message, changes) => send('SubagentStop', { ...who, last_assistant_message: message, ...changes }),
    };
  };
  const validator = (script) => {
    write(join(plugin, 'hooks/check.sh'), `#!/bin/sh\nPATH=/usr/bin:/bin\n${script}\n`);
    chmodSync(join(plugin, 'hooks/check.sh'), 0o755);
  };
  const outcomes = () => user.signals().flatMap(({ signal, detail }) => (signal === 'outcome' ? detail : []));
  const read = (name) => readFileSync(join(workdir, name), 'utf8');
  return { ...user, project, workdir, plugin, mapping, send, agent, validator, outcomes, read };
}

export async function started(run, type, id) {
  const agent = run.agent(type, id);
  await agent.start();
  return agent;
}
