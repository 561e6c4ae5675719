const STRING = String.raw`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\x60[^\x60]*\x60`;
const NAME = '[a-zA-Z_:][\\w:]*';
const MATCHERS = String.raw`\{(?:${STRING}|[^}"'\x60])*\}`;
const GROUPING = String.raw`(?:by|without|on|ignoring|group_left|group_right)\s*\((?:${STRING}|[^)"'\x60])*\)`;

/** Everything that may look like a selector comes before the two groups that capture one. */
const TOKEN = new RegExp(
  [
    STRING,
    '#.*',
    String.raw`\[[^\]]*\]`,
    String.raw`\d[\w.]*`,
    GROUPING,
    String.raw`(?:and|or|unless|atan2|bool|offset|group_left|group_right|inf|nan)(?![\w:])`,
    String.raw`${NAME}(?=\s*\(|\s+(?:by|without)\s*\()`,
    String.raw`(${NAME}(?:\s*${MATCHERS})?)`,
    `(${MATCHERS})`,
  ].join('|'),
  'gi',
);

/** The series selectors in a PromQL query, each once. */
export function selectorsIn(query: string): string[] {
  return [...new Set(Array.from(query.matchAll(TOKEN)).flatMap(([, named, bare]) => named ?? bare ?? []))];
}
