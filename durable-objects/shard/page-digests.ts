// The digests of a shard's pages, for dense ranks and team totals. A page has one only once a call has needed it,
// so other modes pay nothing. From then on it is kept current, and stored so that waking need not read the page.
//
// All are stored in one row, and always as of the journal's last row.
import { fromBlob } from "../../shared/bytes.ts";
import { type Digest, digestOf } from "../../shared/ranking/digest.ts";
import type { Page } from "../../shared/ranking/page.ts";
import { prefixOf } from "../../shared/ranking/prefix.ts";
import type { ShardStore } from "./store.ts";

/** Entries [from, to) of the page must be of one board. */
export function digestIn(page: Page, columns: number, from = 0, to = page.count): Digest {
  return digestOf(fromBlob(page.view(from, to)), columns, prefixOf(page.key(from)).length);
}

export class PageDigests {
  readonly #store: ShardStore;
  /** By page id. */
  readonly #current: Map<number, Digest>;
  /** Pages that had a digest and have changed since, each with a way to read it. */
  readonly #outdated = new Map<number, () => Page>();
  /** The same for every call, since a shard serves one set of rules. */
  #columns: number;
  #isAhead = false;

  constructor(store: ShardStore) {
    const { columns = 0, pages = [] } = store.digests() ?? {};
    this.#store = store;
    this.#columns = columns;
    this.#current = new Map(pages);
  }

  /** Whether `save` has anything to write. */
  get isAhead(): boolean {
    return this.#isAhead;
  }

  /** For a page that has entries, all of one board. */
  of(id: number, columns: number, read: () => Page): Digest {
    const known = this.#current.get(id);
    if (known) return known;
    const digest = digestIn(read(), columns);
    this.#current.set(id, digest);
    this.#outdated.delete(id);
    this.#columns = columns;
    this.#isAhead = true;
    return digest;
  }

  changed(id: number, read: () => Page): void {
    if (!this.#current.delete(id)) return;
    this.#outdated.set(id, read);
    this.#isAhead = true;
  }

  deleted(id: number): void {
    if (this.#current.delete(id) || this.#outdated.delete(id)) this.#isAhead = true;
  }

  /** Only while the journal holds every change. */
  save(): void {
    if (!this.#isAhead) return;
    for (const [id, read] of this.#outdated) {
      const page = read();
      if (page.count > 0 && prefixOf(page.key(0)) === prefixOf(page.key(page.count - 1)))
        this.#current.set(id, digestIn(page, this.#columns));
    }
    this.#outdated.clear();
    this.#store.setDigests({ columns: this.#columns, pages: [...this.#current] });
    this.#isAhead = false;
  }
}
