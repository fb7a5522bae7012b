import * as z from 'zod';
import { destinationFields } from '../config/fields.ts';
import type { DestinationType } from './type.ts';

export const clickhouseSchema = z.strictObject({ ...destinationFields, type: z.literal('clickhouse') });

export const clickhouse: DestinationType<z.output<typeof clickhouseSchema>> = {
  retracts: false,
  open: () => Promise.reject(new Error('The clickhouse destination is not available in this build.')),
};
