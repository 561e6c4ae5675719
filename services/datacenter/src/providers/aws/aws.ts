import { randomUUID } from 'node:crypto';
import {
  AutoScaling,
  type AutoScalingGroup,
  paginateDescribeAutoScalingGroups,
  paginateDescribePolicies,
  paginateDescribeScheduledActions,
} from '@aws-sdk/client-auto-scaling';
import type { ProviderBlock } from '@cloudtick/scenario/provider';
import { claimIn, type LeaseStore } from '../lease.ts';
import { CloudError, changedMeanwhile, type Provider, type Size } from '../provider.ts';
import { awsFailure, clientOptions } from './client.ts';

const LEASE_TAG = 'cloudtick:lease';
const CLUSTER_AUTOSCALER_TAG = 'k8s.io/cluster-autoscaler/enabled';

export function awsProvider(block: Extract<ProviderBlock, { kind: 'aws' }>): Provider {
  const client = new AutoScaling(clientOptions(block, block.timeout));
  const failure = awsFailure('EC2 Auto Scaling');
  const { group: name } = block;

  /** A page may be short, or empty, and still have a successor. An unknown name is no error to AWS. */
  async function describe(): Promise<AutoScalingGroup> {
    const pages = paginateDescribeAutoScalingGroups({ client }, { AutoScalingGroupNames: [name] });
    const [group] = await gather(pages, (page) => page.AutoScalingGroups).catch(failure);
    if (group?.DesiredCapacity !== undefined) return group;
    throw new CloudError('refused', `there is no Auto Scaling group "${name}" in ${block.region}`);
  }

  async function rival(): Promise<string> {
    const [policies, actions] = await Promise.all([
      gather(paginateDescribePolicies({ client }, { AutoScalingGroupName: name }), (page) => page.ScalingPolicies),
      gather(
        paginateDescribeScheduledActions({ client }, { AutoScalingGroupName: name }),
        (page) => page.ScheduledUpdateGroupActions,
      ),
    ]).catch(failure);
    // A predictive policy only forecasts unless told otherwise.
    const policy = policies.find(
      ({ Enabled, PolicyType, PredictiveScalingConfiguration }) =>
        Enabled !== false &&
        (PolicyType !== 'PredictiveScaling' || PredictiveScalingConfiguration?.Mode === 'ForecastAndScale'),
    );
    if (policy) return `the scaling policy ${policy.PolicyName} controls it`;
    const action = actions.find(({ DesiredCapacity }) => DesiredCapacity !== undefined);
    return action ? `the scheduled action ${action.ScheduledActionName} controls it` : '';
  }

  async function read(): Promise<Size> {
    const [group, rivalry] = await Promise.all([describe(), rival()]);
    const { DesiredCapacity: replicas = 0, MinSize: min, MaxSize: max, Instances = [], Tags = [], Status } = group;
    // With weights, the desired capacity is in units, not instances.
    const ready = Instances.filter(
      ({ LifecycleState, HealthStatus }) => LifecycleState === 'InService' && HealthStatus === 'Healthy',
    ).reduce((sum, { WeightedCapacity = 1 }) => sum + Number(WeightedCapacity), 0);
    const autoscaled =
      Tags.some(({ Key }) => Key === CLUSTER_AUTOSCALER_TAG) && 'it is tagged for the Cluster Autoscaler';
    return {
      replicas,
      ready,
      min,
      max,
      handsOff: rivalry || autoscaled || (Status ? `its status is "${Status}"` : ''),
    };
  }

  const tag: LeaseStore = {
    confirmAfterMs: block.timeout,
    async read() {
      const version = (await describe()).Tags?.find(({ Key }) => Key === LEASE_TAG)?.Value;
      const [holder, durationMs] = version?.split(' ') ?? [];
      return version ? { holder, durationMs: Number(durationMs) || 0, version } : undefined;
    },
    async write(holder, durationMs) {
      const Value = holder && `${holder} ${durationMs} ${randomUUID().slice(0, 8)}`;
      const Tags = [
        { ResourceId: name, ResourceType: 'auto-scaling-group', Key: LEASE_TAG, Value, PropagateAtLaunch: false },
      ];
      await client.createOrUpdateTags({ Tags }).catch(failure);
    },
  };

  return {
    description: `Auto Scaling group ${name} in ${block.region}`,
    read,
    async scale(from, to) {
      // AWS has no conditional write, so this narrows the race without closing it.
      const { DesiredCapacity: found = 0 } = await describe();
      if (found !== from) throw changedMeanwhile(from, found);
      await client.setDesiredCapacity({ AutoScalingGroupName: name, DesiredCapacity: to }).catch(failure);
    },
    claim: claimIn(tag),
    close: () => client.destroy(),
  };
}

async function gather<Page, Item>(
  pages: AsyncIterable<Page>,
  itemsOf: (page: Page) => Item[] | undefined,
): Promise<Item[]> {
  const items: Item[] = [];
  for await (const page of pages) items.push(...(itemsOf(page) ?? []));
  return items;
}
