import * as z from 'zod';
import { destinationFields } from '../config/fields.ts';
import type { DestinationType } from './type.ts';

export const loomSchema = z.strictObject({ ...destinationFields, type: z.literal('loom') });

export const loom: DestinationType<z.output<typeof loomSchema>> = {
  retracts: false,
  open: () => Promise.reject(new Error('The loom destination is not available in this build.')),
};
