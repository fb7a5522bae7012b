import type { Duty } from '../duty.ts';
import { credentialGuard } from './credential-guard.ts';
import { daemonCheck } from './daemon-check.ts';
import { nudges } from './nudges.ts';
import { primer } from './primer.ts';
import { recall } from './recall.ts';
import { secretPrompts } from './secret-prompts.ts';
import { testGate } from './test-gate.ts';

/** In the order of their call on the injection budget. */
export const DUTIES: Duty[] = [secretPrompts, credentialGuard, primer, daemonCheck, nudges, recall, testGate];
