import * as z from 'zod';
import { alarm, alarmShape, groupAverage, withoutData } from '../cloudwatch-alarm.ts';
import { defineScaler } from '../policy.ts';
import { exceeds, signalOf } from '../signals.ts';

const level = z.number().min(0).max(10, 'is a share, so write 70% as 0.7');

const step = z.strictObject({
  beyond: level.describe('The step applies from this far beyond the threshold.'),
  change: z.int().min(0).describe('How many instances, or what percentage of them, to add or remove.'),
});

function side(threshold: number, periods: number) {
  const steps = [
    { beyond: 0, change: 10 },
    { beyond: 0.15, change: 30 },
  ];
  return z
    .strictObject({
      threshold: level.default(threshold).describe("The alarm's threshold, as a utilisation."),
      periods: z.int().min(1).default(periods).describe('How many periods in a row must breach it.'),
      steps: z.array(step).min(1).max(20).default(steps).describe('The furthest step that is reached applies.'),
    })
    .prefault({});
}

export const awsStep = defineScaler({
  name: 'aws-step',
  description: 'Step scaling in EC2 Auto Scaling: the further an alarm is breached, the larger the step.',
  params: z
    .strictObject({
      ...alarmShape,
      scaleOut: side(0.7, 1).describe('The alarm for high utilisation, and its steps.'),
      scaleIn: side(0.4, 1).describe('The alarm for low utilisation, and its steps.'),
      adjustment: z.enum(['percent', 'count']).default('percent').describe("What a step's `change` is."),
      minChange: z.int().min(1).default(1).describe('The fewest instances that a step in percent changes.'),
    })
    .refine(
      ({ scaleOut, scaleIn }) => scaleIn.threshold <= scaleOut.threshold,
      "scaleIn's threshold must not be above scaleOut's",
    ),
  watches: ({ metric }) => [{ metric, asUtilisation: true }],
  create({ metric, period, scaleOut, scaleIn, adjustment, minChange }, context) {
    const signal = signalOf(context, metric);
    const isHigh = alarm(context.state.part('high'), scaleOut.periods);
    const isLow = alarm(context.state.part('low'), scaleIn.periods);

    const changeFor = ({ steps }: typeof scaleOut, distance: number, instances: number) => {
      const reached = steps.filter(({ beyond }) => !exceeds(beyond, distance + 1e-9));
      const { change = 0 } = reached.sort((a, b) => b.beyond - a.beyond)[0] ?? {};
      return adjustment === 'count' || change === 0
        ? change
        : Math.max(minChange, Math.floor((instances * change) / 100));
    };

    return {
      periodMs: period,
      decide(metrics) {
        const { replicas, ready } = metrics;
        const utilisation = groupAverage(signal, metrics);
        const hasData = !Number.isNaN(utilisation);
        const high = isHigh(hasData && !exceeds(scaleOut.threshold, utilisation));
        const low = isLow(hasData && !exceeds(utilisation, scaleIn.threshold));
        if (!hasData) return withoutData(replicas);
        const inputs = { utilisation, warming: replicas - ready };
        if (high) {
          // Instances that are warming up count towards the step, so that one breach is answered once.
          const wanted = ready + changeFor(scaleOut, utilisation - scaleOut.threshold, ready);
          const isAnswered = ready < replicas && wanted <= replicas;
          return {
            replicas: Math.max(replicas, wanted),
            reason: isAnswered ? 'instances are warming up' : 'high alarm',
            inputs,
          };
        }
        if (!low) return { replicas, reason: 'no alarm', inputs };
        if (ready < replicas) return { replicas, reason: 'instances are warming up', inputs };
        const wanted = replicas - changeFor(scaleIn, scaleIn.threshold - utilisation, replicas);
        return { replicas: Math.max(1, wanted), reason: 'low alarm', inputs };
      },
    };
  },
});
