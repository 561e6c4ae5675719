import { duration, roundUp, share } from '@cloudtick/scenario';
import * as z from 'zod';
import { alarm, alarmShape, groupAverage, withoutData } from '../cloudwatch-alarm.ts';
import { defineScaler } from '../policy.ts';
import { exceeds, signalOf } from '../signals.ts';

export const awsTargetTracking = defineScaler({
  name: 'aws-target-tracking',
  description: 'An approximation of target tracking in EC2 Auto Scaling, whose alarms AWS does not document.',
  params: z.strictObject({
    ...alarmShape,
    target: share.positive().default(0.7).describe('The utilisation to hold.'),
    scaleOutAfter: duration.prefault('3m').describe('How long utilisation must stay above the target.'),
    scaleInAfter: duration.prefault('15m').describe('How long it must stay low.'),
    scaleInBelow: share.default(0.9).describe('What counts as low, as a share of the target.'),
    disableScaleIn: z.boolean().default(false).describe('It only ever scales out.'),
  }),
  watches: ({ metric }) => [{ metric, asUtilisation: true }],
  create({ metric, period, target, scaleOutAfter, scaleInAfter, scaleInBelow, disableScaleIn }, context) {
    const signal = signalOf(context, metric);
    const periodsOf = (ms: number) => Math.max(1, Math.ceil(ms / period));
    const isHigh = alarm(context.state.part('high'), periodsOf(scaleOutAfter));
    const isLow = alarm(context.state.part('low'), periodsOf(scaleInAfter));
    return {
      periodMs: period,
      decide(metrics) {
        const { replicas, ready, meanReady } = metrics;
        const utilisation = groupAverage(signal, metrics);
        const high = isHigh(exceeds(utilisation, target));
        const low = isLow(exceeds(target * scaleInBelow, utilisation)) && !disableScaleIn;
        if (Number.isNaN(utilisation)) return withoutData(replicas);
        // Rounding up both ways keeps it from scaling in to above the target.
        const wanted = Math.max(1, roundUp((meanReady * utilisation) / target));
        const inputs = { utilisation, wanted, warming: replicas - ready };
        if (high && wanted > replicas) return { replicas: wanted, reason: 'high alarm', inputs };
        if ((high || low) && ready < replicas) return { replicas, reason: 'instances are warming up', inputs };
        if (low && wanted < replicas) return { replicas: wanted, reason: 'low alarm', inputs };
        return { replicas, reason: wanted === replicas ? 'on target' : 'no alarm', inputs };
      },
    };
  },
});
