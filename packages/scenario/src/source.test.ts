import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratch } from '../../../tests/support/scratch.ts';
import { scenarioSchema } from './scenario.ts';
import { ScenarioSource } from './source.ts';

const check = (source) => source.check(scenarioSchema, source.data);

test('an error names the line or the flag, also in a copy sent to another thread', () => {
  const source = ScenarioSource.parse('jobs: { trace: a.csv }\ntick: soon\n', 's.yaml');
  expect(() => check(new ScenarioSource(...structuredClone(source.toData())))).toThrow(/^s\.yaml:2: tick/);
  expect(() => check(source.withSettings(['tick=1s', 'seed=x']))).toThrow(/^--set seed: seed/);
});

test('a setting cannot reach a prototype', () => {
  expect(() => check(new ScenarioSource({}).withSettings(['__proto__.polluted=1']))).toThrow();
  expect({}.polluted).toBeUndefined();
});

test('an alias bomb is refused', () => {
  const levels = Array.from(
    { length: 12 },
    (_, level) => `a${level + 1}: &a${level + 1} [${Array(9).fill(`*a${level}`)}]`,
  );
  expect(() => ScenarioSource.parse(['a0: &a0 [x]', ...levels].join('\n'))).toThrow(/alias/i);
});

test('a confined scenario reaches only its folders and hosts', () => {
  const root = scratch({ 'space/in.csv': '', 'space-next-door/out.csv': '' });
  const folder = join(root, 'space');
  symlinkSync(join(root, 'space-next-door'), join(folder, 'link'));
  const source = new ScenarioSource({}, 's', folder)
    .confinedTo({ folders: [folder], hosts: ['127.0.0.1:9090'] })
    .with('seed', 2);
  expect(source.resolvePath('in.csv')).toBe(join(folder, 'in.csv'));
  for (const path of ['../space-next-door/out.csv', 'link/out.csv', 'link/absent.csv', root]) {
    expect(() => source.resolvePath(path)).toThrow('outside the workspace');
  }
  expect(source.checkUrl('http://127.0.0.1:9090/x').pathname).toBe('/x');
  expect(() => source.checkUrl('http://127.0.0.1:9091')).toThrow('not among the hosts');
});

test('an anchor that holds itself is a plain error', () => {
  expect(() => check(ScenarioSource.parse('seed: &a { self: *a }'))).toThrow('but found keys with values');
});

test.each([
  ['scheduler: easy', 'found "easy"\n  For example: { policy: "easy" }'],
  ['scheduler:', 'scheduler: is empty'],
  ['seed: -1', 'seed: must be at least 0'],
  ['predictor: { drift: 1 }', 'must be above 1'],
  ['predictor: { device: gpu }', 'Choose from: cpu, cuda'],
  ['datacenters: { name: a }', 'Start each entry with "- "'],
  ['datacenters: [{}, {}]', 'Give each its own name'],
  ['datacenters: [{ name: 7 }]', 'expected text, but found 7\n  Put it in quotes.'],
  ['datacenters: [{ hosts: [{ cpu: 1, count: 2000000 }] }]', 'past the limit of 1000000 hosts'],
  ['scheduler: { reservations: [{ priority: 1, share: 20% }] }', 'Write 70% as 0.7'],
  ['jobs: {}', 'scenario:2: jobs: is given twice'],
  ['---', 'a second YAML document'],
])('%s is refused with its mend', (line, message) => {
  expect(() => check(ScenarioSource.parse(`jobs: { trace: a.csv }\n${line}\n`))).toThrow(message);
});

test('a map may merge several anchors', () => {
  const { data } = ScenarioSource.parse('a: &a { x: 1 }\nb: &b { y: 2 }\nc:\n  <<: *a\n  <<: *b\n  x: 3\n');
  expect(data.c).toEqual({ x: 3, y: 2 });
});
