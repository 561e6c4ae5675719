import { collectDefaultMetrics, Gauge, Registry } from 'prom-client';

/** Every series is labelled with its `component`. Prometheus's operator keeps `service` for itself. */
export function registryFor(component: string): Registry {
  const registry = new Registry();
  registry.setDefaultLabels({ component });
  return registry;
}

/** What is known of a process without asking the thread that does its work. */
export function processMetrics(component: string, version: string, isReady: () => boolean): Registry {
  const register = registryFor(component);
  collectDefaultMetrics({ register, eventLoopMonitoringPrecision: 100 });
  // These three are gauges with a counter's suffix, which promtool refuses.
  for (const kind of ['handles', 'requests', 'resources']) register.removeSingleMetric(`nodejs_active_${kind}_total`);
  new Gauge({
    name: 'cloudtick_ready',
    help: 'Whether the process is connected to NATS and takes work.',
    labelNames: ['version'],
    registers: [register],
    collect() {
      this.set({ version }, Number(isReady()));
    },
  });
  return register;
}
