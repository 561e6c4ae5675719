import { attachFeed, castOf, conduct } from '@cloudtick/coordinator';
import { actorFactory } from '@cloudtick/engine';
import { Random } from '@cloudtick/kernel';
import { parseAddress } from '@cloudtick/protocol';
import { BEAT_MS, Outpost } from '@cloudtick/transport';

/** Simulated time after which a run counts as stuck. */
const STUCK_MS = 1e8;

/** A wire that drops, repeats, delays and reorders, on a simulated clock. The seed also decides how much of each. */
export class FaultyNetwork {
  faults = { dropped: 0, repeated: 0, overtaken: 0, resent: 0 };
  links = new Set();
  #nowMs = 0;
  #nextBeatMs = BEAT_MS;
  #underWay = [];
  #listeners = new Map();

  constructor(seed, maxPayload = 128_000) {
    this.random = new Random(seed, 'network');
    this.dropShare = this.random.uniform(0, 0.35);
    this.repeatShare = this.random.uniform(0, 0.3);
    this.meanDelayMs = this.random.uniform(1, 400);
    // Small enough that the final reports travel in pieces.
    this.maxPayload = maxPayload;
  }

  publish(subject, bytes) {
    if (bytes.length > this.maxPayload) throw new Error(`${bytes.length} bytes are more than the wire takes.`);
    let copies = 1;
    for (; this.random.next() < this.repeatShare; copies++) this.faults.repeated++;
    for (; copies > 0; copies--) {
      if (this.random.next() < this.dropShare) this.faults.dropped++;
      else this.#post({ subject, bytes, dueMs: this.#nowMs + this.random.exponential(this.meanDelayMs) });
    }
  }

  subscribe(subject, handle) {
    this.#listeners.set(subject, handle);
    return () => this.#listeners.delete(subject);
  }

  /** Delivers and beats until `work` settles. */
  async carry(work) {
    let settled = false;
    const done = work.finally(() => {
      settled = true;
    });
    done.catch(() => {});
    while (!settled) {
      if (this.#nowMs > STUCK_MS) throw new Error('The run is stuck.');
      if (this.#underWay.at(-1)?.dueMs < this.#nextBeatMs) {
        const { subject, bytes, dueMs } = this.#underWay.pop();
        this.#nowMs = dueMs;
        this.#listeners.get(subject)?.(bytes);
        await undefined;
      } else {
        this.#nowMs = this.#nextBeatMs;
        this.#nextBeatMs += BEAT_MS;
        for (const link of this.links) this.faults.resent += link.beat();
        // With nothing on its way, an actor may be waiting for a turn of the event loop.
        if (this.#underWay.length === 0) await new Promise(setImmediate);
      }
    }
    return done;
  }

  #post(packet) {
    const at = this.#underWay.findLastIndex(({ dueMs }) => dueMs >= packet.dueMs) + 1;
    if (at > 0) this.faults.overtaken++;
    this.#underWay.splice(at, 0, packet);
  }
}

/**
 * Runs each actor behind a link of its own. It takes checkpoints at random, and twice loses every actor at a random
 * moment and goes on in a new epoch, while the old one's messages are still on their way.
 */
export async function runOverFaultyNetwork(run, seed) {
  const network = new FaultyNetwork(seed);
  const { random } = network;
  const cast = castOf(run.setup.spec);
  const snapshots = new Map();
  let checkpoint = '';
  for (let epoch = 1; ; epoch++) {
    let messagesLeft = epoch <= 2 ? random.integer(1, 200) : Infinity;
    const outposts = cast.map((address) => {
      const hooks = {
        createActor: actorFactory(run.catalog),
        store: async (name, bytes) => void snapshots.set(`${name}/${address}`, bytes),
        onSend: () => --messagesLeft === 0 && outposts[0].stage.fail('lost'),
      };
      const outpost = new Outpost(
        network,
        { run: 'run', epoch, address },
        run.setup,
        hooks,
        snapshots.get(`${checkpoint}/${address}`),
      );
      const { role, shard } = parseAddress(address);
      if (role === 'datacenter') attachFeed(outpost.stage, shard, run.jobs.batches()[shard]);
      return outpost;
    });
    network.links = new Set(outposts.map(({ link }) => link));
    const conducted = conduct(outposts[0].stage, [], ({ nowMs }) => {
      if (random.next() > 0.1) return undefined;
      return outposts[0].save(`${epoch}-${nowMs}`, cast.slice(1)).then(() => {
        checkpoint = `${epoch}-${nowMs}`;
      });
    });
    try {
      return {
        outcome: await network.carry(conducted),
        epoch,
        resumed: epoch > 1 && checkpoint !== '',
        ...network.faults,
      };
    } catch (cause) {
      if (cause !== 'lost') throw new Error(`Seed ${seed}: ${cause.message}`, { cause });
    } finally {
      await Promise.all(outposts.map((outpost) => outpost.close()));
    }
  }
}
