import * as z from 'zod';

export const hooksSchema = z.looseObject({}).prefault({});
