// The measures of S-CSRSA, on standardised values: what a task needs, and what a node offers.
type Vector = readonly number[];

export function needOf(needs: Vector, weights: Vector): number {
  let need = 0;
  for (let at = 0; at < weights.length; at++) need += weights[at] * needs[at];
  return need;
}

/** Summed as a shortfall, so that it is exactly 1 wherever every need is met. */
export function satisfactionOf(needs: Vector, offers: Vector, weights: Vector): number {
  let shortfall = 0;
  for (let at = 0; at < weights.length; at++) {
    if (offers[at] < needs[at]) shortfall += weights[at] * (1 - offers[at] / needs[at]);
  }
  return 1 - shortfall;
}

export function distanceOf(needs: Vector, offers: Vector, weights: Vector): number {
  let squares = 0;
  for (let at = 0; at < weights.length; at++) {
    const gap = needs[at] - offers[at];
    squares += weights[at] * gap * gap;
  }
  return Math.sqrt(squares);
}
