import { add, copyOf, fits, partsOf, type Resources, resources } from '@cloudtick/capacity';
import { NodeRole, RequestKind } from '@cloudtick/protocol';
import type { Cluster } from '../cluster.ts';
import type { Node, Request } from '../records.ts';

/** Imagines running tasks leaving one by one, until a waiting task would fit. It changes nothing. */
export class Vacancy {
  /** Once it fits: the room that there would be, and its node unless the task spans nodes. */
  room: Resources | undefined = undefined;
  node: Node | undefined = undefined;
  private readonly rooms = new Map<Node, Resources>();
  private readonly sharedRoom: Resources | undefined;

  constructor(
    private readonly cluster: Cluster,
    private readonly wanted: Request,
  ) {
    this.sharedRoom = wanted.kind === RequestKind.SPANNING_TASK ? this.freeInAll() : undefined;
  }

  /** Counts the task's room as free. Returns whether the waiting task fits by now. */
  without(task: Request): boolean {
    for (const { node, amounts } of partsOf(task)) {
      if (!this.serves(node)) continue;
      const room = this.sharedRoom ?? this.roomOn(node);
      add(room, amounts);
      if (this.room || !fits(this.wanted, room)) continue;
      this.room = room;
      this.node = this.sharedRoom ? undefined : node;
    }
    return this.room !== undefined;
  }

  private serves(node: Node): boolean {
    return node.role === NodeRole.WORKER && this.cluster.allows(this.wanted, node);
  }

  private roomOn(node: Node): Resources {
    let room = this.rooms.get(node);
    if (!room) {
      room = copyOf(node.free);
      this.rooms.set(node, room);
    }
    return room;
  }

  private freeInAll(): Resources {
    if (!this.cluster.pools) return copyOf(this.cluster.totals.free);
    const free = resources();
    for (const node of this.cluster.nodes) if (this.serves(node)) add(free, node.free);
    return free;
  }
}
