import * as z from 'zod';
import { mebibytes, millis, period } from './units.ts';

/** YAML reads a bare 200 or 1700000000 as a number, but here it is a name or a time. */
const text = z.union([z.string().min(1), z.number()], 'expected text');

const shared = {
  format: z.string().optional().describe("The file's format. By default it is recognised by content."),
  from: text.optional().describe("The window's start: a date and time, or a duration since the file's start."),
  to: text.optional().describe("The window's end, which is left out. Written like `from`."),
  last: period.optional().describe("The window's length, counted back from `to` or from the file's end."),
  dateOrder: z.enum(['dmy', 'mdy']).optional().describe('Whether 01/02/2025 has its day or its month first.'),
  decimal: z
    .enum(['point', 'comma'])
    .optional()
    .describe('The decimal mark, where numbers such as 1,234 leave it open.'),
  timeUnit: z
    .enum(['d', 'h', 'm', 's', 'ms', 'us', 'ns'])
    .optional()
    .describe('The unit of times that are plain numbers. By default it follows from their size and their heading.'),
};

/** How to read a file of jobs. */
export const traceOptions = z.strictObject({
  ...shared,
  columns: z
    .record(z.string(), text)
    .optional()
    .describe("Reads any table: for each column of the native job table, this table's heading or column number."),
  cycles: z
    .enum(['refuse', 'repair'])
    .optional()
    .describe('Whether a cycle of dependencies is refused, as by default, or loses the link that closes it.'),
  nodes: z.string().min(1).optional().describe("A list of the trace's nodes, which become the default hosts."),
  fragments: z.string().min(1).optional().describe("OpenDC's fragments.parquet, which gives each task's CPU use."),
  machineCpu: millis.optional().describe('The cores of the machine that a normalised trace measures CPU against.'),
  machineMemory: mebibytes.optional().describe('The memory of the machine that a normalised trace measures against.'),
});

/** How to read a series. */
export const seriesOptions = z.strictObject({
  ...shared,
  column: z
    .union([text, z.array(text).min(1)], 'expected a heading or a list of headings')
    .optional()
    .describe('The column or statistic to read, where there are several. A list is summed, and * matches any text.'),
  labels: z
    .record(z.string(), text)
    .optional()
    .describe('Keeps the series whose labels have these values; * matches any text.'),
  sum: z.boolean().optional().describe('Adds up all the series that are left. One that has ended counts as zero.'),
  scale: z.number().positive().optional().describe('Multiplies every value.'),
  counter: z
    .boolean()
    .optional()
    .describe('The values are running totals, read as a rate per second. By default, if the metric ends in _total.'),
  countRows: z.boolean().optional().describe('Each row is one request, and rows are counted into a rate per second.'),
  timeColumn: text.optional().describe('The column of times. By default it is recognised by heading and content.'),
  step: period
    .optional()
    .describe('The time between samples: of rows with no times, of counted rows, of a query, or to average over.'),
  gaps: z
    .enum(['hold', 'zero'])
    .optional()
    .describe('Whether the last value holds through missing samples, as by default, or they count as zero.'),
});

/** Where a series comes from: a file, or a Prometheus server. */
export const seriesSource = z.strictObject({
  series: z.string().min(1).optional().describe('A file of times and values. Each value holds until the next.'),
  prometheus: z
    .url({ protocol: /^https?$/, error: 'expected a URL such as http://localhost:9090' })
    .optional()
    .describe('In place of a file, a Prometheus server. Its answer is saved with the run.'),
  query: z.string().min(1).optional().describe('The PromQL query for that server.'),
  ...seriesOptions.shape,
});

export type TraceOptions = z.output<typeof traceOptions>;
export type SeriesOptions = z.output<typeof seriesOptions>;
export type SeriesSource = z.output<typeof seriesSource>;
/** Options for a file of either kind, as they are written. */
export type ReadingInput = z.input<typeof traceOptions> & z.input<typeof seriesOptions>;
