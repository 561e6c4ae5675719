import { State } from '@cloudtick/kernel';

const MOST_IN_PAGE = 48;

interface Page {
  keys: number[];
  ids: number[];
}

/** Ids by rising key, and of two with one key the smaller id first. Unlike a heap, it can be walked in order. */
export class SortedIds {
  /** None is empty. */
  private readonly pages: Page[];

  /** Without a `state` it is an index, to be filled again after a restart. */
  constructor(state = new State()) {
    this.pages = state.keep('pages', (): Page[] => []);
  }

  get isEmpty(): boolean {
    return this.pages.length === 0;
  }

  get first(): number {
    return this.pages[0].ids[0];
  }

  get lastKey(): number {
    const { keys } = this.pages[this.pages.length - 1];
    return keys[keys.length - 1];
  }

  add(key: number, id: number): void {
    const { pages } = this;
    if (pages.length === 0) pages.push({ keys: [], ids: [] });
    const page = this.pageOf(key, id);
    const { keys, ids } = pages[page];
    let at = keys.length;
    for (; at > 0 && isBefore(key, id, keys[at - 1], ids[at - 1]); at--) {
      keys[at] = keys[at - 1];
      ids[at] = ids[at - 1];
    }
    keys[at] = key;
    ids[at] = id;
    if (keys.length > MOST_IN_PAGE) {
      pages.splice(page + 1, 0, { keys: keys.splice(MOST_IN_PAGE / 2), ids: ids.splice(MOST_IN_PAGE / 2) });
    }
  }

  /** The id must be there, under this key. */
  delete(key: number, id: number): void {
    const page = this.pageOf(key, id);
    const { keys, ids } = this.pages[page];
    for (let at = ids.indexOf(id) + 1; at < ids.length; at++) {
      keys[at - 1] = keys[at];
      ids[at - 1] = ids[at];
    }
    keys.pop();
    ids.pop();
    if (ids.length === 0) this.pages.splice(page, 1);
  }

  move(id: number, from: number, to: number): void {
    const { pages } = this;
    if (pages.length === 1 && pages[0].ids.length === 1) pages[0].keys[0] = to;
    else {
      this.delete(from, id);
      this.add(to, id);
    }
  }

  /** Visits the ids in order, from key `from` on, until `visit` returns true. It must not change them. */
  walk(visit: (id: number, key: number) => boolean, from = -Infinity): void {
    const { pages } = this;
    for (let page = this.pageOf(from, -1); page < pages.length; page++) {
      const { keys, ids } = pages[page];
      for (let at = 0; at < ids.length; at++) if (keys[at] >= from && visit(ids[at], keys[at])) return;
    }
  }

  /** The last page that does not start after the entry, or else the first. */
  private pageOf(key: number, id: number): number {
    const { pages } = this;
    let low = 0;
    for (let high = pages.length - 1; low < high; ) {
      const middle = (low + high + 1) >> 1;
      const { keys, ids } = pages[middle];
      if (isBefore(key, id, keys[0], ids[0])) high = middle - 1;
      else low = middle;
    }
    return low;
  }
}

function isBefore(key: number, id: number, otherKey: number, otherId: number): boolean {
  return key < otherKey || (key === otherKey && id < otherId);
}
