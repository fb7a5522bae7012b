/** The page's files, which hold nothing private, and its data, which needs a caller. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Hono } from 'hono';
import { PACKAGE_FOLDER } from '../../machine/package.ts';
import type { Viewer } from '../../store/access.ts';
import type { HeldAboutMe } from '../../store/hub/held.ts';
import type { PlanSummary, SharedPlan } from '../../store/hub/plans.ts';
import type { Fleet } from '../../store/reports/devices.ts';
import type { Check, Health } from '../../store/reports/status.ts';
import { admit, type Routes } from '../http.ts';
import type { PageLimits } from './data/limits.ts';
import type { PAGE_READS } from './data/reads.ts';

/** What every view shows around itself. The page asks for it about once a second. */
export interface Pulse {
  /** Differs from its last value if anything on the page may have changed. */
  version: string;
  catchingUp: boolean;
  /** What makes the figures incomplete, or keeps them from being sent. */
  notices: Check[];
  /** Who is signed in to a hub. The hub checks each request itself; `sees` only chooses what the page offers. */
  viewer?: Viewer & { sees: Record<'fleet' | 'allCosts' | 'allText', boolean> };
}

/** What `/api/page/<name>` answers. */
export type PageData = { [Name in keyof typeof PAGE_READS]: ReturnType<(typeof PAGE_READS)[Name]['run']> } & {
  pulse: Pulse;
  // Only on a laptop.
  limits: PageLimits;
  health: Health;
  // Only on a hub.
  plans: { result: PlanSummary[] };
  plan: { result: SharedPlan };
  fleet: Fleet & { failing: string[] };
  held: HeldAboutMe;
};

/** An answer that is a string is JSON already. */
export type PageAnswers<Caller> = {
  [Name in keyof PageData]?: (
    query: Record<string, string>,
    caller: Caller,
  ) => PageData[Name] | Promise<PageData[Name] | string>;
};

const ICON = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24"><rect width="24" height="24" rx="6" fill="#5565e8"/>
<path d="M6.5 7.5h11M6.5 12h11M6.5 16.5h5m5.5 0h.01" stroke="#fff" stroke-width="2.2" stroke-linecap="round"/></svg>`;

const BUILT = join(PACKAGE_FOLDER, 'dist/page');

export function pageFiles<Caller>({ isHub = false } = {}): Routes<Caller> {
  const built = (name: string): string => readFileSync(join(BUILT, name), 'utf8');
  const files = [
    ['/', 'text/html', built('index.html').replace('<html', isHub ? '<html data-hub' : '<html')],
    ['/main.js', 'text/javascript', built('main.js')],
    ['/style.css', 'text/css', built('style.css')],
    ['/icon.svg', 'image/svg+xml', ICON],
  ] as const;
  const routes: Routes<Caller> = new Hono();
  for (const [path, type, body] of files)
    routes.get(path, (context) => context.body(body, 200, { 'Content-Type': `${type}; charset=utf-8` }));
  return routes;
}

export function pageData<Caller>(answers: PageAnswers<Caller>): Routes<Caller> {
  const routes: Routes<Caller> = new Hono();
  routes.use('/api/page/*', admit<Caller>(Boolean));
  for (const [name, answer] of Object.entries(answers))
    routes.get(`/api/page/${name}`, async (context) => {
      const data = await answer(context.req.query(), context.var.caller!);
      return context.body(typeof data === 'string' ? data : JSON.stringify(data), 200, {
        'Content-Type': 'application/json',
      });
    });
  return routes;
}
