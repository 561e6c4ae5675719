// A scaler, with checked parameters and types for your editor. Try:
//   cloudtick compare examples/shop.yaml --plugin examples/plugins/headroom.js --scalers threshold,headroom
import { defineScaler, duration, z } from 'cloudtick';

export const scaler = defineScaler({
  name: 'headroom',
  description: 'Keeps a fixed margin above the recent peak of demand.',
  params: z.strictObject({
    margin: z.number().min(0).default(0.25).describe('Spare capacity, as a share of the peak.'),
    hold: duration.prefault('10m').describe('How long a peak counts.'),
  }),
  create({ margin, hold }, { target, state }) {
    const peak = state.keep('peak', () => ({ demand: 0, untilMs: 0 }));
    return {
      decide({ nowMs, demand }) {
        if (demand >= peak.demand || nowMs >= peak.untilMs) Object.assign(peak, { demand, untilMs: nowMs + hold });
        const replicas = Math.ceil((peak.demand * (1 + margin)) / target.capacity);
        return { replicas, reason: 'a margin above the peak', inputs: { peak: peak.demand } };
      },
    };
  },
});
