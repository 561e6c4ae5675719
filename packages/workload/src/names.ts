/** Numbers names in the order in which they first appear. */
export class Names {
  private readonly numbers = new Map<string, number>();

  numberOf(name: string): number {
    let number = this.numbers.get(name);
    if (number === undefined) {
      number = this.numbers.size;
      this.numbers.set(name, number);
    }
    return number;
  }

  list(): string[] {
    return [...this.numbers.keys()];
  }
}
