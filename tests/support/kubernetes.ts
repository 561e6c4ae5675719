import { execFile } from 'node:child_process';
import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { request } from 'node:https';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { freePort, program, serverFolder } from './programs.ts';

/**
 * A real kube-apiserver with RBAC, on etcd. No controller or kubelet runs, so pods never appear and
 * a test patches any status that it needs.
 */
export async function startKubernetes() {
  const { folder, start, stop } = serverFolder();
  const token = randomUUID();
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  writeFileSync(join(folder, 'accounts.key'), privateKey.export({ type: 'pkcs1', format: 'pem' }));
  writeFileSync(join(folder, 'tokens.csv'), `${token},admin,admin,system:masters\n`);
  const rules = [{ level: 'Metadata', userGroups: ['system:serviceaccounts'] }];
  const policy = { apiVersion: 'audit.k8s.io/v1', kind: 'Policy', omitStages: ['RequestReceived'], rules };
  writeFileSync(join(folder, 'audit.json'), JSON.stringify(policy));

  const etcd = `http://127.0.0.1:${await freePort()}`;
  const peer = `http://127.0.0.1:${await freePort()}`;
  const etcdFlags = [
    `--listen-client-urls=${etcd}`,
    `--advertise-client-urls=${etcd}`,
    `--listen-peer-urls=${peer}`,
    `--initial-advertise-peer-urls=${peer}`,
    `--initial-cluster=default=${peer}`,
    '--unsafe-no-fsync',
  ];
  await start('etcd', etcdFlags, async () => (await fetch(`${etcd}/health`)).ok);

  const port = await freePort();
  const url = `https://127.0.0.1:${port}`;
  const authority = join(folder, 'certs', 'apiserver.crt');

  /** One request as the administrator. A PATCH is a merge patch. */
  async function api(method, path, body) {
    const type = method === 'PATCH' ? 'application/merge-patch+json' : 'application/json';
    const headers = { authorization: `Bearer ${token}`, 'content-type': type };
    const response = await new Promise((resolve, reject) => {
      request(url + path, { method, headers, ca: readFileSync(authority) }, resolve)
        .on('error', reject)
        .end(body && JSON.stringify(body));
    });
    const reply = await text(response);
    if (response.statusCode >= 300) throw new Error(`${method} ${path}: ${reply}`);
    return reply.startsWith('{') ? JSON.parse(reply) : reply;
  }

  const serverFlags = [
    `--etcd-servers=${etcd}`,
    '--bind-address=127.0.0.1',
    '--advertise-address=127.0.0.1',
    `--secure-port=${port}`,
    '--cert-dir=certs',
    '--token-auth-file=tokens.csv',
    '--authorization-mode=RBAC',
    '--service-account-key-file=accounts.key',
    '--service-account-signing-key-file=accounts.key',
    `--service-account-issuer=${url}`,
    '--service-cluster-ip-range=10.0.0.0/24',
    '--endpoint-reconciler-type=none',
    '--audit-policy-file=audit.json',
    '--audit-log-path=audit.log',
  ];
  await start('kube-apiserver', serverFlags, () =>
    api('GET', '/readyz').then(() => api('GET', '/api/v1/namespaces/default')),
  );

  /** Writes a kubeconfig for whoever holds `userToken`, and returns its path. */
  function kubeconfigFor(userToken) {
    const file = join(folder, `${randomUUID()}.kubeconfig`);
    const config = {
      apiVersion: 'v1',
      kind: 'Config',
      clusters: [{ name: 'test', cluster: { server: url, 'certificate-authority': authority } }],
      users: [{ name: 'test', user: { token: userToken } }],
      contexts: [{ name: 'test', context: { cluster: 'test', user: 'test' } }],
      'current-context': 'test',
    };
    writeFileSync(file, JSON.stringify(config));
    return file;
  }
  const kubeconfig = kubeconfigFor(token);

  /** Runs kubectl or helm as the administrator, and returns what it prints. */
  async function run(name, args, input) {
    const env = { ...process.env, HOME: folder, KUBECONFIG: kubeconfig };
    const running = promisify(execFile)(program(name), args, { env, maxBuffer: 64_000_000 });
    running.child.stdin.on('error', () => {}).end(input);
    return (await running).stdout;
  }

  return {
    url,
    kubeconfig,
    kubeconfigFor,
    api,
    kubectl: (args, input) => run('kubectl', args, input),
    helm: (args, input) => run('helm', args, input),
    /** The server's own record of every request that a service account made. */
    auditEvents: () =>
      readFileSync(join(folder, 'audit.log'), 'utf8')
        .split('\n')
        .slice(0, -1)
        .map((line) => JSON.parse(line)),
    stop,
  };
}
