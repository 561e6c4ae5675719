import type { ProviderBlock } from '@cloudtick/scenario/provider';
import type { Provider } from './provider.ts';

/** Each cloud's client is loaded only on use. Nothing is asked of the cloud yet. */
export async function openProvider(block: ProviderBlock): Promise<Provider> {
  if (block.kind === 'kubernetes') return (await import('./kubernetes/kubernetes.ts')).kubernetesProvider(block);
  if (block.kind === 'aws') return (await import('./aws/aws.ts')).awsProvider(block);
  return (await import('./grpc.ts')).grpcProvider(block);
}

export * from './demand.ts';
export * from './live-cloud.ts';
export * from './observed-datacenter.ts';
export * from './provider.ts';
