/**
 * A tree of plain data that classes wrap. A class asks for its data by `keep`, and gets either
 * fresh data or what a snapshot held, so no class has code of its own for saving or restoring.
 */
export class State {
  constructor(readonly tree: Record<string, unknown> = {}) {}

  /** The data kept under `name`, made by `initial` the first time. */
  keep<T extends object>(name: string, initial: () => T): T {
    this.tree[name] ??= initial();
    return this.tree[name] as T;
  }

  /** A branch for one component to keep its data in. */
  part(name: string | number): State {
    return new State(this.keep(`/${name}`, () => ({})));
  }
}
