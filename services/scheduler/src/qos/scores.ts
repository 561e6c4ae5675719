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
    const gap = needs[at] - offers[at];
    // The gap where it is above 0, without a branch that the processor would often guess wrong.
    shortfall += (weights[at] * (gap + Math.abs(gap))) / (2 * needs[at] || 1);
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
