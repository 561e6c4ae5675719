/** Amounts are rounded down to four steps an octave, which bounds the number of thresholds. */
const STEP_BITS = 2;
const GRADES = 32 << STEP_BITS;
const UNSEEN = -1;

/** Nodes are indexed in blocks of this many: 32 words of 32 bits, and one word that says which are not 0. */
export const BLOCK_NODES = 1024;
export const BLOCK_WORDS = 33;

/**
 * For one resource, and each amount that requests have asked for, the set of nodes that have at
 * least that much free. A change to a node costs one bit for each threshold that it crosses.
 */
export class ThresholdSets {
  /** The sets, one after another in the order of `thresholds`. */
  private bits = new Int32Array(0);
  /** Rising, between two bounds that no amount crosses. */
  private thresholds = Int32Array.of(-0x8000_0000, 0x7fff_ffff);
  private readonly setOfGrade = new Int32Array(GRADES).fill(UNSEEN);
  private amounts = new Int32Array(0);
  /** How many thresholds each node reaches. */
  private reached = new Uint8Array(0);
  private setWords = 0;
  private selection = 0;

  update(node: number, amount: number): void {
    if (node >= this.amounts.length) this.resize(node + 1);
    const { thresholds, reached, bits, setWords } = this;
    const summary = (node >> 10) * BLOCK_WORDS;
    const word = summary + 1 + ((node >> 5) & 31);
    const wordBit = 1 << (node >> 5);
    let level = reached[node];
    for (; amount >= thresholds[level + 1]; level++) {
      bits[level * setWords + word] |= 1 << node;
      bits[level * setWords + summary] |= wordBit;
    }
    while (amount < thresholds[level]) {
      const set = --level * setWords;
      const left = bits[set + word] & ~(1 << node);
      bits[set + word] = left;
      if (left === 0) bits[set + summary] &= ~wordBit;
    }
    reached[node] = level;
    this.amounts[node] = amount;
  }

  /** Picks the set that holds every node with `amount` free, and few with less. */
  select(amount: number): void {
    const shift = Math.max(0, 31 - Math.clz32(amount) - STEP_BITS);
    const grade = (shift << STEP_BITS) + (amount >> shift);
    if (this.setOfGrade[grade] === UNSEEN) this.addThreshold(grade, (amount >> shift) << shift);
    this.selection = this.setOfGrade[grade] * this.setWords;
  }

  selected(word: number): number {
    return this.bits[this.selection + word];
  }

  private addThreshold(grade: number, threshold: number): void {
    this.thresholds = Int32Array.of(...this.thresholds, threshold).sort();
    this.setOfGrade[grade] = 0;
    let set = 0;
    for (let each = 0; each < GRADES; each++) if (this.setOfGrade[each] !== UNSEEN) this.setOfGrade[each] = set++;
    this.resize(this.amounts.length);
  }

  /** Builds every set anew, with room for `nodes`. */
  private resize(nodes: number): void {
    const { amounts } = this;
    let room = Math.max(amounts.length, BLOCK_NODES);
    while (room < nodes) room *= 2;
    this.setWords = (room / BLOCK_NODES) * BLOCK_WORDS;
    this.bits = new Int32Array((this.thresholds.length - 2) * this.setWords);
    this.reached = new Uint8Array(room);
    this.amounts = new Int32Array(room).fill(-1);
    for (let node = 0; node < amounts.length; node++) this.update(node, amounts[node]);
  }
}
