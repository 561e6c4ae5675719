/** How often each thing happened while a file was read. */
export class Counts {
  readonly byReason: Record<string, number> = {};

  add(reason: string, count = 1): void {
    if (count > 0) this.byReason[reason] = (this.byReason[reason] ?? 0) + count;
  }

  /** A sentence that lists the counts, if there are any. */
  describe(opening: string): string | undefined {
    const parts = Object.entries(this.byReason).map(([reason, count]) => `${reason} (${count})`);
    return parts.length > 0 ? `${opening}: ${parts.join(', ')}.` : undefined;
  }
}
