import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { AutoScaling } from '@aws-sdk/client-auto-scaling';
import { CloudWatch } from '@aws-sdk/client-cloudwatch';
import { replayLive } from '@cloudtick/engine/live';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { ROOT } from '../support/cli.ts';
import { everythingIn, isolateAws, liveScenario, scriptedServer, startLive } from '../support/live.ts';
import { freePort, serverFolder } from '../support/programs.ts';
import { providerContract } from '../support/provider-contract.ts';

isolateAws();
const region = 'eu-west-1';
const moto = serverFolder();
let endpoint;
let autoScaling;
let cloudWatch;

beforeAll(async () => {
  const port = await freePort();
  endpoint = `http://127.0.0.1:${port}`;
  await moto.start(
    'moto_server',
    ['-H', '127.0.0.1', '-p', String(port)],
    async () => (await fetch(`${endpoint}/moto-api/`)).ok,
  );
  autoScaling = new AutoScaling({ region, endpoint });
  cloudWatch = new CloudWatch({ region, endpoint });
  await autoScaling.createLaunchConfiguration({
    LaunchConfigurationName: 'web',
    ImageId: 'ami-12c6146b',
    InstanceType: 't3.micro',
  });
  await cloudWatch.listMetrics({});
});
afterAll(() => moto.stop());

async function group() {
  const name = `web-${randomUUID().slice(0, 8)}`;
  const named = { AutoScalingGroupName: name };
  const sizes = { MinSize: 1, MaxSize: 10, DesiredCapacity: 2 };
  await autoScaling.createAutoScalingGroup({
    ...named,
    ...sizes,
    LaunchConfigurationName: 'web',
    AvailabilityZones: [`${region}a`],
  });
  const describe = async () =>
    (await autoScaling.describeAutoScalingGroups({ AutoScalingGroupNames: [name] })).AutoScalingGroups[0];
  return {
    named,
    block: { kind: 'aws', region, endpoint, group: name, history: '0s' },
    size: async () => (await describe()).DesiredCapacity,
  };
}

/** Publishes a high-resolution metric for as long as the test runs. */
function traffic(rate) {
  const metric = randomUUID();
  const load = { rate };
  const publish = () => {
    const MetricData = [{ MetricName: metric, Value: load.rate, Timestamp: new Date(), StorageResolution: 1 }];
    if (load.rate !== undefined) cloudWatch.putMetricData({ Namespace: 'Shop', MetricData }).catch(() => {});
  };
  const timer = setInterval(publish, 1000);
  onTestFinished(() => clearInterval(timer));
  load.demand = {
    unit: 'rps',
    cloudwatch: { region, endpoint, namespace: 'Shop', metric, statistic: 'Average', period: '1s' },
  };
  return load;
}

const scenarioOf = (block, load) =>
  liveScenario({ ...block, staleAfter: '10s', settle: '1s' }, load.demand, { tick: '1s' });

providerContract('aws', group);

test("a group follows CloudWatch up to the group's own maximum and down, and the run replays", async () => {
  const [web, load] = [await group(), traffic(150)];
  const run = startLive(scenarioOf(web.block, load), { apply: true });
  await run.entry({ event: 'held', from: 10, wanted: 15, note: 'maximum' });
  expect(await web.size()).toBe(10);
  load.rate = 30;
  await run.entry({ event: 'applied', to: 3 });

  load.rate = undefined;
  await run.entry({
    event: 'trouble',
    subject: 'demand',
    time: { test: (time) => time > run.entries.findLast(({ to }) => to === 3).time },
  });
  await autoScaling.setDesiredCapacity({ ...web.named, DesiredCapacity: 9 });
  await run.entry({ event: 'held', from: 9, note: 'no scale-in without fresh demand' });
  await run.stop();
  expect(await web.size()).toBe(9);
  expect(everythingIn(run.out)).not.toMatch(/dummy-se/);
  expect((await replayLive(run.out)).summary.same).toBe(true);
}, 300_000);

test('without --apply, AWS is only asked to describe', async () => {
  const [web, load] = [await group(), traffic(50)];
  const actions = new Set();
  const recorder = await scriptedServer(async ({ headers: { authorization, 'content-type': type } }, body) => {
    actions.add(new URLSearchParams(body).get('Action'));
    const answer = await fetch(endpoint, { method: 'POST', headers: { authorization, 'content-type': type }, body });
    return { status: answer.status, body: await answer.text() };
  });
  const run = startLive(scenarioOf({ ...web.block, endpoint: recorder }, load));
  await run.entry({ event: 'reported', from: 2, to: 5 });
  await run.stop();
  expect(actions).toEqual(new Set(['DescribeAutoScalingGroups', 'DescribePolicies', 'DescribeScheduledActions']));
  expect(await web.size()).toBe(2);
});

test('a scaling policy is not fought; once it is deleted, scaling begins', async () => {
  const [web, load] = [await group(), traffic(50)];
  const policy = { ...web.named, PolicyName: 'busy' };
  await autoScaling.putScalingPolicy({ ...policy, AdjustmentType: 'ChangeInCapacity', ScalingAdjustment: 1 });
  const run = startLive(scenarioOf(web.block, load), { apply: true });
  await run.entry({ event: 'held', wanted: 5, note: 'the scaling policy busy controls it' });
  expect(await web.size()).toBe(2);
  await autoScaling.deletePolicy(policy);
  await run.until(async () => (await web.size()) === 5);
}, 300_000);

test("the example runs, warmed by CloudWatch's counts as rates", async () => {
  const web = await group();
  const scenario = { ...parse(readFileSync(`${ROOT}examples/live/aws.yaml`, 'utf8')), tick: '2s' };
  const { demand } = scenario.services[0];
  scenario.services[0].provider = { ...web.block, history: '1h' };
  demand.cloudwatch.endpoint = endpoint;
  const Dimensions = [{ Name: 'LoadBalancer', Value: demand.cloudwatch.dimensions.LoadBalancer }];
  const nowMs = Date.now();
  const MetricData = Array.from({ length: 40 }, (_, minute) => {
    return {
      MetricName: 'RequestCount',
      Dimensions,
      Value: 450 * 60,
      Timestamp: new Date(nowMs - minute * 60_000),
    };
  });
  await cloudWatch.putMetricData({ Namespace: demand.cloudwatch.namespace, MetricData });
  const run = startLive(scenario);
  expect((await run.entry({ event: 'started' })).warmUpSeconds).toBeGreaterThan(38 * 60);
  expect((await run.entry({ event: 'reported' })).wanted).toBeGreaterThanOrEqual(5);
  expect(run.readings.find((reading) => reading.demand).demand).toBe(450);
});
