import * as z from 'zod';

const format = z.string().optional().describe("The file's format. By default it is recognised by content.");

/** How to read a file of jobs. */
export const traceOptions = z.strictObject({ format });

/** How to read a series. */
export const seriesOptions = z.strictObject({
  column: z.string().optional().describe('The column of values, where the file has several.'),
});

export type TraceOptions = z.output<typeof traceOptions>;
export type SeriesOptions = z.output<typeof seriesOptions>;
