// The real Claude Code runs a loop subagent against a scripted model, with the daemon down.
import { chmodSync } from 'node:fs';
import { expect, test } from 'vitest';
import { fromLines } from '../support/sandbox.ts';
import { totalUsage } from './clients/api.ts';
import { Machine } from './clients/machine.ts';

/** Starts a run as ClosedLoop's set-up script does: by finding the client among its own parents. */
const START_RUN = `p=$$; until [ -f .closedloop-ai/pid-$p.session ] || [ $p -le 1 ]; do p=$(awk '/^PPid/ {print $2}' /proc/$p/status); done
echo "$PWD" > ".closedloop-ai/session-$(cat .closedloop-ai/pid-$p.session).workdir"`;

test.skipIf(process.platform !== 'linux')(
  'a loop subagent is sent back by its validator, and then passes',
  async () => {
    const hooks = {
      startDaemon: false,
      loops: true,
      loopAgents: '~/loop-agents.json',
      trustedRepositories: ['~/work/*'],
    };
    const machine = await Machine.create({ hooks });
    const rules = { loop_agents: { planner: { promise: 'PLANNED', validation_script: 'check.sh' } } };
    machine.write('loop-agents.json', JSON.stringify(rules));
    machine.write(
      'check.sh',
      '#!/bin/sh\n[ -f "$2/plan.json" ] && echo VALIDATION: PASS || echo plan.json is missing\n',
    );
    chmodSync(machine.path('check.sh'), 0o755);
    machine.write('.claude/agents/planner.md', '---\nname: planner\ndescription: Plans\n---\nYou write plans.\n');
    machine.write('.closedloop-ai/learnings/org-patterns.toon', '  P-1,mistake,"Name every risk",high,1,,,*,x,shop\n');
    machine.write('work/shop/.closedloop-ai/config.env', 'CLOSEDLOOP_SELF_LEARNING=true\n');
    machine.write('start-run.sh', START_RUN);
    await machine.ok(['install', '--no-start', 'claude-code']);

    machine.api.script(
      { command: `sh ${machine.path('start-run.sh')}` },
      {
        tool: 'Agent',
        input: { subagent_type: 'planner', description: 'Plan', prompt: 'Plan it', run_in_background: false },
      },
      'Too early. <promise>PLANNED</promise>',
      { command: 'echo {} > plan.json' },
      'Written now. LEARNINGS_ACKNOWLEDGED\nApplied: "Name every risk" -> [plan.json:1]\n<promise>PLANNED</promise>',
    );
    const { requests, sessionId } = await machine.claude('Make a plan', { args: ['--allowedTools', 'Agent'] });

    expect(requests).toHaveLength(6);
    expect(requests[2].text).toMatch(/<closedloop-environment>.*<organization-learnings>.*Name every risk/);
    expect(requests[3].text).toMatch(/Iteration 2 of 10.*plan.json is missing/);
    expect(requests[5].text).toContain('Written now.');
    expect(machine.read('work/shop/.learnings/outcomes.log')).toMatch(
      /\|planner\|Name every risk\|applied\|plan.json:1\n$/,
    );
    expect(machine.read(`work/shop/.closedloop-ai/session-${sessionId}.workdir`)).toBeNull();

    const exported = await machine.ok(['export', '--kind', 'signal']);
    const outcomes = fromLines(exported).filter(({ signal }) => signal === 'outcome');
    const tokens = totalUsage(requests.slice(2, 5).map(({ usage }) => usage));
    expect(outcomes).toMatchObject([
      { sessionId, detail: { agent: 'planner', iteration: 2, result: 'passed', tokens } },
    ]);
  },
);
