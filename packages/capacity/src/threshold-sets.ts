/** Amounts are rounded down to a grade, at four steps an octave, which bounds the number of thresholds. */
const STEP_BITS = 2;
const GRADES = 128;
/** The grade of a node that is in no set. */
const CLOSED = 0;

/** Nodes are indexed in blocks of this many: 32 words of 32 bits, after one word that says which are not 0. */
export const BLOCK_NODES = 1024;
export const BLOCK_WORDS = 33;
const FIRST_SETS = 8;

/**
 * For one resource, and each amount that requests have asked for, the set of nodes that have at
 * least that much free. A change to a node costs one bit for each threshold that it crosses.
 */
export class ThresholdSets {
  /** The sets lie side by side, word for word, in the order of their thresholds. There is room for `width` of them. */
  private bits = new Int32Array(BLOCK_WORDS * FIRST_SETS);
  private width = FIRST_SETS;
  /** How many thresholds each grade reaches. */
  private readonly levels = new Uint8Array(GRADES);
  private grades = new Uint8Array(BLOCK_NODES);

  update(node: number, amount: number): void {
    this.regrade(node, gradeOf(amount));
  }

  close(node: number): void {
    this.regrade(node, CLOSED);
  }

  /** The set that holds every node with `amount` free, and few with less. Asking may renumber the others. */
  setFor(amount: number): number {
    const grade = gradeOf(amount);
    if (this.levels[grade] === this.levels[grade - 1]) this.addThreshold(grade);
    return this.levels[grade - 1];
  }

  word(set: number, word: number): number {
    return this.bits[word * this.width + set];
  }

  /** Makes room for the nodes up to `node`. */
  reach(node: number): void {
    const { grades, bits } = this;
    if (node < grades.length) return;
    const blocks = 2 * Math.ceil(node / BLOCK_NODES);
    this.grades = new Uint8Array(blocks * BLOCK_NODES);
    this.grades.set(grades);
    this.bits = new Int32Array(blocks * BLOCK_WORDS * this.width);
    this.bits.set(bits);
  }

  private regrade(node: number, grade: number): void {
    const { levels, grades, bits, width } = this;
    const from = levels[grades[node]];
    const to = levels[grade];
    grades[node] = grade;
    if (from === to) return;
    const place = (node >> 5) & 31;
    const summary = Math.imul((node >> 10) * BLOCK_WORDS, width);
    const ahead = Math.imul(place + 1, width);
    // Whichever way the node goes, its bit flips. Sums stand in for branches that the processor could not predict.
    const fall = (to - from) & ((to - from) >> 31);
    const end = summary + to - fall;
    let at = summary + from + fall;
    do {
      const word = bits[at + ahead] ^ (1 << node);
      bits[at + ahead] = word;
      bits[at] = (bits[at] & ~(1 << place)) | (((word | (~word + 1)) >>> 31) << place);
    } while (++at < end);
  }

  private addThreshold(threshold: number): void {
    const grades = this.grades.slice();
    for (let grade = threshold; grade < GRADES; grade++) this.levels[grade]++;
    if (this.levels[GRADES - 1] <= this.width) this.bits.fill(0);
    else {
      this.width *= 2;
      this.bits = new Int32Array(2 * this.bits.length);
    }
    this.grades.fill(CLOSED);
    for (let node = 0; node < grades.length; node++) if (grades[node] !== CLOSED) this.regrade(node, grades[node]);
  }
}

function gradeOf(amount: number): number {
  const shift = 31 - STEP_BITS - Math.clz32(amount | (1 << STEP_BITS));
  return CLOSED + 1 + (shift << STEP_BITS) + (amount >> shift);
}
