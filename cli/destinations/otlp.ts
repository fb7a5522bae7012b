import * as z from 'zod';
import { destinationFields } from '../config/fields.ts';
import type { DestinationType } from './type.ts';

export const otlpSchema = z.strictObject({ ...destinationFields, type: z.literal('otlp') });

export const otlp: DestinationType<z.output<typeof otlpSchema>> = {
  retracts: false,
  open: () => Promise.reject(new Error('The otlp destination is not available in this build.')),
};
