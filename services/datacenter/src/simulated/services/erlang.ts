/** Beyond this, waiting is too rare to matter. */
const NEGLIGIBLE_ODDS = 1e12;

/**
 * Erlang C: the chance that a request has to wait, at `servers` servers that are `utilisation`
 * busy. A fraction of a server is interpolated.
 */
export function chanceOfWaiting(servers: number, utilisation: number): number {
  if (utilisation >= 1) return 1;
  if (utilisation <= 0) return 0;
  const load = servers * utilisation;
  // The inverse of Erlang B. Its terms rise and fall within a few times the root of `load`.
  let inverse = 1;
  for (let left = servers, term = 1; left > 0 && term > 1e-9 * inverse; left--) {
    term *= left / load;
    inverse += term;
    if (inverse > NEGLIGIBLE_ODDS) return 0;
  }
  return 1 / (inverse * (1 - utilisation) + utilisation);
}
