import * as z from 'zod';

export const pricesSchema = z.looseObject({}).prefault({});
