// Runs before every test file: no test can reach the real home, or see the developer's variables.
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll } from 'vitest';

process.env.SESSIONTAIL_TEST_SCRIPT ??= process.env.npm_lifecycle_event ?? '';
const KEPT = /^(PATH|PATHEXT|SYSTEMROOT|COMSPEC|TMPDIR|TEMP|TMP|CI|NODE_ENV|VITEST.*|TINYPOOL.*|SESSIONTAIL_TEST_.*)$/i;
for (const name of Object.keys(process.env)) if (!KEPT.test(name)) delete process.env[name];

const home = realpathSync(mkdtempSync(join(tmpdir(), 'st-')));
process.env.HOME = home;
process.env.USERPROFILE = home;
process.env.SESSIONTAIL_MANAGED_DIR = join(home, 'managed');
process.env.LANG = 'C.UTF-8';
afterAll(() => rmSync(home, { recursive: true, force: true }));
