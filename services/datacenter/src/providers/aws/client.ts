import { httpError, quotable, unreachable } from '../answers.ts';
import { CloudError } from '../provider.ts';

/** These come with a status that says otherwise: Throttling with 400, ResourceContention with 500. */
const THROTTLING = /^(Throttling|RequestLimitExceeded|RequestThrottled|ResourceContention)/;

/** The SDK's own retries are off, so that one back-off governs every call. */
export function clientOptions({ region, endpoint }: { region: string; endpoint?: string }, timeoutMs: number) {
  // The warning is about later releases of the SDK than the one that we pin.
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';
  const requestHandler = { connectionTimeout: timeoutMs, requestTimeout: timeoutMs, throwOnRequestTimeout: true };
  return { region, endpoint, maxAttempts: 1, requestHandler };
}

/** For `catch`. */
export function awsFailure(service: string): (cause: Error & { $metadata?: { httpStatusCode?: number } }) => never {
  return (cause) => {
    const status = cause.$metadata?.httpStatusCode;
    if (cause.name === 'CredentialsProviderError') throw new CloudError('refused', 'found no AWS credentials');
    if (status === undefined) return unreachable(service)(cause);
    // A complaint about a signature quotes the signed request, and with it the session token.
    const detail = /Signature/.test(cause.name) ? cause.name : `${cause.name}: ${quotable(cause.message)}`;
    throw THROTTLING.test(cause.name)
      ? new CloudError('throttled', `${service} is throttling (${cause.name})`)
      : httpError(service, status, detail);
  };
}
