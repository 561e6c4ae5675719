/** Numbers names in the order in which they first appear. */
export class Names {
  private readonly numbers = new Map<string, number>();
  /** Rows of one name often come together, and comparing is quicker than hashing. */
  private lastName: string | undefined = undefined;
  private lastNumber = 0;

  numberOf(name: string): number {
    if (name === this.lastName) return this.lastNumber;
    let number = this.numbers.get(name);
    if (number === undefined) {
      number = this.numbers.size;
      this.numbers.set(name, number);
    }
    this.lastName = name;
    this.lastNumber = number;
    return number;
  }

  list(): string[] {
    return [...this.numbers.keys()];
  }
}
