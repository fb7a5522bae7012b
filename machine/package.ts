/** Where the installed package and its two programs lie. */
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export type Program = 'sessiontail' | 'sessiontail-hook';

const SCRIPTS: Record<Program, string> = { sessiontail: 'sessiontail.js', 'sessiontail-hook': 'sessiontail-hook.cjs' };
export const PROGRAMS = Object.keys(SCRIPTS) as Program[];

/** Every bundle lies directly in dist/. */
export const DIST = dirname(fileURLToPath(import.meta.url));
/** Also right where tests run this module from its source, since that lies one folder deep too. */
export const PACKAGE_FOLDER = dirname(DIST);

export const scriptPath = (program: Program): string => join(DIST, SCRIPTS[program]);
