// The two references of the waste ratio, for any series. They share no code with the product, and are
// bare enough to try every HPA setting.
const TICK_S = 15;
const STARTUP_TICKS = 16;
const TOLERANCE = 0.1;
const WARM_UP_TICKS = 600;
const TARGETS = Array.from({ length: 46 }, (_, at) => (100 - 2 * at) / 100);
const WINDOWS_S = [0, 300, 900, 3600];
const MINIMUM_QUANTILES = [0.1, 0.25, 0.5, 0.75, 0.9, 0.95, 0.99, 0.995, 0.999, 1];

/**
 * The replica-hours, from `fromSeconds` on, of a scaler that knows the future and of the cheapest
 * of up to 2,024 HPA settings that keeps `limit`. `needs` is the demand of each step, in replicas.
 */
export function referenceHours(needs, stepSeconds, fromSeconds, limit) {
  const ticks = Float64Array.from(
    { length: (needs.length * stepSeconds) / TICK_S },
    (_, tick) => needs[Math.floor((tick * TICK_S) / stepSeconds)],
  );
  const from = fromSeconds / TICK_S;
  const measured = ticks.slice(from).sort();
  const allowed = limit * measured.reduce((sum, need) => sum + need);
  const minimums = MINIMUM_QUANTILES.map((share) => Math.ceil(measured[Math.floor(share * (measured.length - 1))]));
  let hpa = Infinity;
  for (const min of new Set([1, ...minimums.filter((count) => count > 0)].reverse()))
    for (const target of TARGETS)
      for (const windowSeconds of WINDOWS_S)
        hpa = Math.min(hpa, hpaCost(ticks, from, { target, window: windowSeconds / TICK_S, min }, allowed, hpa));
  let clairvoyant = 0;
  for (let tick = from; tick < ticks.length; tick++)
    clairvoyant += Math.ceil(Math.max(1, ...ticks.subarray(tick, tick + STARTUP_TICKS + 1)) - 1e-9);
  return { clairvoyantHours: (clairvoyant * TICK_S) / 3600, hpaHours: (hpa * TICK_S) / 3600 };
}

/** In replica-ticks. Infinite once more than `allowed` is overloaded, or it costs more than `best`. */
function hpaCost(ticks, from, { target, window, min }, allowed, best) {
  const first = Math.max(0, from - WARM_UP_TICKS);
  let replicas = Math.max(min, Math.ceil(ticks[first] / target));
  let ready = replicas;
  const starting = [];
  /** The recommendations that may yet be the window's highest. */
  const peaks = [];
  let cost = 0;
  let overloaded = 0;
  for (let tick = first + 1; tick < ticks.length; tick++) {
    if (starting[0]?.tick === tick) ready += starting.shift().count;
    const asked = ticks[tick - 1] / target;
    const wanted = Math.abs(asked / replicas - 1) <= TOLERANCE ? replicas : Math.ceil(asked);
    while (peaks.length > 0 && peaks[peaks.length - 1].wanted <= wanted) peaks.pop();
    peaks.push({ tick, wanted });
    if (peaks.length > 1 && peaks[0].tick <= tick - window) peaks.shift();
    const most = Math.max(2 * replicas, replicas + 4);
    const next = Math.max(min, wanted > replicas ? Math.min(wanted, most) : Math.min(replicas, peaks[0].wanted));
    if (next > replicas) starting.push({ tick: tick + STARTUP_TICKS, count: next - replicas });
    for (; replicas > next; replicas--) {
      if (starting.length === 0) ready--;
      else if (--starting[starting.length - 1].count === 0) starting.pop();
    }
    replicas = next;
    if (tick < from) continue;
    cost += replicas;
    if (ticks[tick] > ready + 1e-9) overloaded += ticks[tick];
    if (overloaded > allowed || cost > best) return Infinity;
  }
  return cost;
}
