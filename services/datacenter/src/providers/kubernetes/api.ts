import { existsSync } from 'node:fs';
import http, { type IncomingMessage } from 'node:http';
import https, { type RequestOptions } from 'node:https';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { KubeConfig, type V1Status } from '@kubernetes/client-node';
import { httpError, jsonIn, quotable, unreachable } from '../answers.ts';
import { CloudError } from '../provider.ts';

/** The API server's REST interface. The generated clients offer no deadline, and put headers in their errors. */
export class KubernetesApi {
  readonly host: string;
  readonly namespace: string;
  private readonly config: KubeConfig;
  private readonly server: string;

  constructor(
    kubeconfig: string | undefined,
    context: string | undefined,
    private readonly timeoutMs: number,
  ) {
    this.config = loadConfig(kubeconfig);
    if (context) this.config.setCurrentContext(context);
    const name = this.config.getCurrentContext();
    const server = this.config.getCurrentCluster()?.server ?? '';
    if (!URL.canParse(server))
      throw new CloudError('refused', `the kubeconfig has no cluster for the context "${name}"`);
    this.server = server.replace(/\/$/, '');
    this.host = new URL(server).host;
    this.namespace = this.config.getContextObject(name)?.namespace?.trim() || 'default';
  }

  /** With `absent`, a 404 is answered with that. A PATCH is a merge patch. */
  async call<T extends object>(method: string, path: string, body?: object, absent?: T): Promise<T> {
    const server = `Kubernetes at ${this.host}`;
    const type = method === 'PATCH' ? 'application/merge-patch+json' : 'application/json';
    const headers: Record<string, string> = {
      accept: 'application/json',
      'content-type': type,
      'user-agent': 'cloudtick',
    };
    const options: RequestOptions = { method, headers };
    await this.config.applyToHTTPSOptions(options).catch(() => {
      throw new CloudError(
        'refused',
        `the kubeconfig's credentials for ${this.host} could not be used; try kubectl with it`,
      );
    });
    options.signal = AbortSignal.timeout(this.timeoutMs);
    const { request } = this.server.startsWith('https:') ? https : http;
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      request(this.server + path, options, resolve)
        .on('error', reject)
        .end(body && JSON.stringify(body));
    }).catch(unreachable(server));
    const answer = jsonIn<V1Status>(await text(response).catch(unreachable(server)));
    const status = response.statusCode ?? 0;
    if (status < 300 && answer.kind) return answer as T;
    if (status === 404 && absent) return absent;
    const detail = quotable(String(answer.message ?? ''), headers.Authorization);
    throw httpError(server, status, detail, response.headers['retry-after']);
  }
}

/** In kubectl's order, but with no last resort of localhost:8080. */
function loadConfig(file: string | undefined): KubeConfig {
  const config = new KubeConfig();
  const { KUBECONFIG, KUBERNETES_SERVICE_HOST } = process.env;
  const home = join(homedir(), '.kube', 'config');
  if (!file && !KUBECONFIG && !existsSync(home) && !KUBERNETES_SERVICE_HOST) {
    throw new CloudError('refused', 'found no kubeconfig; name one with "kubeconfig" or $KUBECONFIG');
  }
  try {
    if (file) config.loadFromFile(file);
    // As with kubectl, the first file that names a current context decides it.
    else if (KUBECONFIG) config.loadFromDefault(undefined, true);
    else if (existsSync(home)) config.loadFromFile(home);
    else config.loadFromCluster();
  } catch (cause) {
    // A YAML error quotes the lines around it, which may hold a token.
    const { code = 'not a valid kubeconfig' } = cause as NodeJS.ErrnoException;
    throw new CloudError('refused', `${file ?? KUBECONFIG ?? home} could not be read (${code})`);
  }
  return config;
}
