import { RecordKind, type RunRecord } from '@cloudtick/protocol';
import { RunState } from '@cloudtick/protocol/control';
import { answersHeartbeat } from '@cloudtick/transport/nats';
import { PRODUCT_VERSION } from '../../version.ts';
import { resubmit } from '../api/submission.ts';
import type { Host } from '../host.ts';
import { objects, subjects } from '../names.ts';
import { mismatch, pluginsOf } from '../offers.ts';
import { isActive } from '../records.ts';
import { conductRun } from './life-cycle.ts';

/** How many patrols in a row must find a run's coordinator silent before another takes its place. */
const SILENT_PATROLS = 3;
/** A run of another version or with other plug-ins is first left for a coordinator that fits it. */
const UNFIT_PATROLS = 20;

export interface CoordinatorOptions {
  /** How long a run waits for a service that it has lost. */
  patienceMs: number;
  /** The hosts that a submitted scenario may query. */
  allowHosts: string[];
}

/** Conducts new runs. Returns what the patrol should call on each record, to find those that have no coordinator. */
export function serveCoordinator(host: Host, options: CoordinatorOptions): (record: RunRecord) => Promise<void> {
  const { bus, records, logger } = host;
  const inHand = new Set<string>();
  const strikes = new Map<string, number>();
  const self = { version: PRODUCT_VERSION, plugins: pluginsOf(host.catalog) };

  const take = (record: RunRecord, work: () => Promise<void>) => {
    if (inHand.has(record.id) || host.leaving.aborted) return;
    inHand.add(record.id);
    strikes.delete(record.id);
    const done = work().catch((err) => logger.error({ err, run: record.id }, 'could not conduct the run'));
    host.hold(done.finally(() => inHand.delete(record.id)));
  };

  const consider = async (record: RunRecord) => {
    const { id, kind, owner } = record;
    const wantsOne = kind === RecordKind.RUN && isActive(record) && !inHand.has(id);
    // Our own name on a run that is not in hand means that the answer to our claim was lost.
    if (!wantsOne || (owner && owner !== host.process && (await answersHeartbeat(bus, owner)))) {
      strikes.delete(id);
      return;
    }
    const unfit = mismatch(self, record.version, record.plugins);
    const count = (strikes.get(id) ?? 0) + 1;
    if (count < (unfit ? UNFIT_PATROLS : owner ? SILENT_PATROLS : 0)) strikes.set(id, count);
    else if (unfit) take(record, () => startAgain(host, record, `The coordinator ${unfit}`, options));
    else take(record, () => conductRun(host, record, options.patienceMs));
  };

  bus.subscribe(subjects.adopt(host.process), (id) => {
    records
      .get(Buffer.from(id).toString())
      .then((record) => record && consider(record))
      .catch((err) => logger.error({ err }, 'could not read a new run'));
  });
  return consider;
}

/** Another version's checkpoint cannot be used. A run whose scenario is in the store starts again from time 0. */
async function startAgain(host: Host, record: RunRecord, problem: string, options: CoordinatorOptions): Promise<void> {
  const { id, epoch } = record;
  const canStartAgain = record.version !== PRODUCT_VERSION && (await host.store.has(objects.submission(id)));
  const fields = canStartAgain ? { state: RunState.UPLOADING } : { state: RunState.STOPPED, problem };
  const taken = await host.records.change(id, (now) =>
    now.epoch === epoch && isActive(now) ? { ...fields, epoch: epoch + 1, owner: '' } : undefined,
  );
  if (taken && canStartAgain) await resubmit(host, id, options.allowHosts);
}
