// What AWS documents and its mock does not do: paging, throttling and partial data.
import { openDemand, openProvider } from '@cloudtick/datacenter/providers';
import { cloudWatchMetric, provider as providerSchema } from '@cloudtick/scenario/provider';
import { expect, test } from 'vitest';
import { AWS_ENV, isolateAws, scriptedServer } from '../support/live.ts';

isolateAws();
const region = 'eu-west-1';
const members = (list, ...items) => `<${list}>${items.map((item) => `<member>${item}</member>`).join('')}</${list}>`;
const fields = (values) =>
  Object.entries(values)
    .map(([name, value]) => `<${name}>${value}</${name}>`)
    .join('');
const blockAt = (endpoint) => providerSchema.parse({ kind: 'aws', region, endpoint, group: 'web' });

/** Reads a group from a server that gives each action's pages in turn. */
async function read(pages, group = '') {
  const all = {
    DescribeAutoScalingGroups: ['', members('AutoScalingGroups', fields({ DesiredCapacity: 6 }) + group)],
    ...pages,
  };
  const endpoint = await scriptedServer((_, body) => {
    const { Action, NextToken = 0 } = Object.fromEntries(new URLSearchParams(body));
    const own = all[Action] ?? [''];
    const next = Number(NextToken) + 1 < own.length ? fields({ NextToken: Number(NextToken) + 1 }) : '';
    return { body: fields({ [`${Action}Response`]: fields({ [`${Action}Result`]: own[NextToken] + next }) }) };
  });
  return (await openProvider(blockAt(endpoint))).read();
}

test('disabled and forecast-only policies are no rivals, but one after an empty page is', async () => {
  const predictive = {
    PolicyType: 'PredictiveScaling',
    PredictiveScalingConfiguration: fields({ Mode: 'ForecastOnly' }),
  };
  const harmless = members('ScalingPolicies', fields({ Enabled: false }), fields(predictive));
  expect((await read({ DescribePolicies: [harmless] })).handsOff).toBe('');
  const pages = [harmless, '', members('ScalingPolicies', fields({ PolicyName: 'cpu', Enabled: true }))];
  expect((await read({ DescribePolicies: pages })).handsOff).toBe('the scaling policy cpu controls it');
});

test('a scheduled size and the Cluster Autoscaler are rivals', async () => {
  const action = members('ScheduledUpdateGroupActions', fields({ ScheduledActionName: 'night', DesiredCapacity: 0 }));
  expect((await read({ DescribeScheduledActions: ['', action] })).handsOff).toMatch('scheduled action night');
  expect((await read({}, members('Tags', fields({ Key: 'k8s.io/cluster-autoscaler/enabled' })))).handsOff).toMatch(
    'Cluster Autoscaler',
  );
});

test('ready capacity counts healthy instances in service, by weight', async () => {
  const instance = (LifecycleState, HealthStatus) => fields({ LifecycleState, HealthStatus, WeightedCapacity: 2 });
  const instances = members(
    'Instances',
    instance('InService', 'Healthy'),
    instance('Pending', 'Healthy'),
    instance('InService', 'Unhealthy'),
  );
  expect(await read({}, instances)).toMatchObject({ replicas: 6, ready: 2 });
});

test.each([
  [400, 'Throttling', 'throttled'],
  [500, 'ResourceContention', 'throttled'],
  [503, 'ServiceUnavailable', 'throttled'],
  [403, 'SignatureDoesNotMatch', 'refused'],
  [500, 'InternalFailure', 'failed'],
])('%i %s counts as %s, is not retried by the SDK, and quotes no token', async (status, Code, trouble) => {
  let calls = 0;
  const endpoint = await scriptedServer(({ headers }) => {
    calls++;
    const Message = Code.startsWith('Signature') ? headers['x-amz-security-token'] : 'No.';
    return { status, body: fields({ ErrorResponse: fields({ Error: fields({ Code, Message }) }) }) };
  });
  const failure = await (await openProvider(blockAt(endpoint))).scale(1, 2).catch((cause) => cause);
  expect([failure.trouble, calls]).toEqual([trouble, 1]);
  expect(failure.message).not.toContain(AWS_ENV.AWS_SESSION_TOKEN);
});

/** A metric whose pages are lists of [minutes before the last whole one, count]. */
async function metric(pages, lastStatus = 'Complete') {
  const requests = [];
  const endpoint = await scriptedServer((_, body) => {
    const request = JSON.parse(body);
    const page = Number(request.NextToken ?? 0);
    const isLast = page === pages.length - 1;
    requests.push(request);
    const Timestamps = pages[page].map(([minutes]) => request.EndTime - minutes * 60);
    const result = {
      Id: 'demand',
      Timestamps,
      Values: pages[page].map(([, count]) => count),
      StatusCode: isLast ? lastStatus : 'PartialData',
    };
    return { body: { MetricDataResults: [result], NextToken: isLast ? undefined : String(page + 1) } };
  });
  const cloudwatch = cloudWatchMetric.parse({ region, endpoint, namespace: 'Shop', metric: 'Requests' });
  return { requests, ...(await openDemand({ cloudwatch, unit: 'count' }, blockAt(endpoint))) };
}

test('history is read over pages, oldest first, from no further back than its period is kept', async () => {
  const { history, requests } = await metric([
    [
      [1, 180],
      [2, 120],
    ],
    [],
    [[3, 60]],
  ]);
  expect((await history(0, Date.now())).map(({ value }) => value)).toEqual([1, 2, 3]);
  const [{ StartTime, EndTime }] = requests;
  expect(EndTime - StartTime).toBeLessThan(15 * 86_400);
  expect([StartTime % 60, EndTime % 60]).toEqual([0, 0]);
});

test('a period that is still filling does not look like a fall', async () => {
  expect(
    await (
      await metric([
        [
          [0, 6],
          [1, 300],
          [2, 600],
          [3, 6000],
        ],
      ])
    ).latest(),
  ).toBe(10);
});

test('empty, old and incomplete answers are no demand', async () => {
  await expect((await metric([[]])).latest()).rejects.toThrow('has no Requests from the last 5m');
  await expect((await metric([[[7, 60]]])).latest()).rejects.toThrow('has no Requests');
  await expect((await metric([[[1, 60]]], 'InternalError')).latest()).rejects.toThrow('InternalError');
});
