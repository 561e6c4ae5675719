import { join } from 'node:path';
import { nkeys } from 'nats';
import { expect, test } from 'vitest';
import { cloudtick, cloudtickJson } from '../support/cli.ts';
import { testCluster } from '../support/cluster.ts';
import { jobTable, scratch } from '../support/scratch.ts';

const files = { 'scenario.json': { jobs: { trace: 'jobs.csv' } }, 'jobs.csv': jobTable(['0,10,1']) };
const run = ['run', 'scenario.json', '--nats'];
const REFUSED = { status: 1, stderr: expect.stringContaining('refused the credentials') };

async function guardedCluster(natsArgs, env) {
  const cluster = await testCluster({ natsArgs, env });
  await cluster.addAll(['coordinator', 'datacenter']);
  return cluster.url;
}

/** A NATS JWT, in which `issuer` vouches for `subject`. */
function jwt(type, subject, issuer, claims = {}) {
  const encoded = (value) => Buffer.from(JSON.stringify(value)).toString('base64url');
  const body = { iss: issuer.getPublicKey(), sub: subject.getPublicKey(), nats: { type, version: 2, ...claims } };
  const signed = `${encoded({ typ: 'JWT', alg: 'ed25519-nkey' })}.${encoded(body)}`;
  return `${signed}.${Buffer.from(issuer.sign(Buffer.from(signed))).toString('base64url')}`;
}

function credsFrom(account) {
  const user = nkeys.createUser();
  const block = (name, text) => `-----BEGIN ${name}-----\n${text}\n------END ${name}------\n\n`;
  return (
    block('NATS USER JWT', jwt('user', user, account, { subs: -1, data: -1, payload: -1 })) +
    block('USER NKEY SEED', Buffer.from(user.getSeed()))
  );
}

test('a token lets a run through, from the environment or the URL, and no error shows it', async () => {
  const env = { CLOUDTICK_NATS_TOKEN: 'open/sesame' };
  const url = await guardedCluster(['--auth', 'open/sesame'], env);
  const folder = scratch(files);
  expect((await cloudtickJson([...run, url], folder, env)).jobs.completed).toBe(1);
  expect((await cloudtickJson([...run, url.replace('//', '//open%2Fsesame@')], folder)).jobs.completed).toBe(1);
  const wrong = await cloudtick([...run, url.replace('//', '//open-barley@')], folder);
  expect(wrong).toMatchObject(REFUSED);
  expect(wrong.stderr).not.toContain('barley');
});

test("a .creds file lets a run through an operator's server, and a bad one is explained", async () => {
  const operator = nkeys.createOperator();
  const [system, lab] = [nkeys.createAccount(), nkeys.createAccount()];
  const limits = { subs: -1, data: -1, payload: -1, conn: -1, mem_storage: -1, disk_storage: -1 };
  const creds = credsFrom(lab);
  const folder = scratch({
    ...files,
    'nats.conf': {
      operator: jwt('operator', operator, operator),
      system_account: system.getPublicKey(),
      resolver: 'MEMORY',
      resolver_preload: {
        [system.getPublicKey()]: jwt('account', system, operator),
        [lab.getPublicKey()]: jwt('account', lab, operator, { limits }),
      },
    },
    'user.creds': creds,
    'windows.creds': `\ufeff${creds.replaceAll('\n', '\r\n')}`,
    'pasted.creds': creds.trimEnd(),
    'stranger.creds': credsFrom(nkeys.createAccount()),
    'cut.creds': creds.slice(0, -60),
    'empty.creds': '',
  });
  const as = (name) => ({ CLOUDTICK_NATS_CREDS: join(folder, `${name}.creds`) });
  const url = await guardedCluster(['-c', join(folder, 'nats.conf')], as('user'));
  for (const name of ['user', 'windows', 'pasted'])
    expect((await cloudtickJson([...run, url], folder, as(name))).jobs.completed).toBe(1);
  expect(await cloudtick([...run, url], folder, as('stranger'))).toMatchObject(REFUSED);
  for (const name of ['cut', 'empty']) {
    expect(await cloudtick([...run, url], folder, as(name))).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/CLOUDTICK_NATS_CREDS.*not a NATS credentials file/),
    });
  }
});
