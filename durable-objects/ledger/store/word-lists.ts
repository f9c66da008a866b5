import type { Database } from "../../storage/database.ts";

/** Held in memory at one time. A day brings a handful. */
const CACHED_LISTS = 2000;

/**
 * Numbers the short lists of words that most rows repeat: a score's windows, its sender, a standing's
 * boards. Spelt out, they would be half of a ledger. Nothing that a player chose may be a word, since
 * a list is never deleted. Words hold no space.
 */
export class WordLists {
  readonly #db: Database;
  readonly #ids = new Map<string, number>();
  readonly #words = new Map<number, readonly string[]>();

  constructor(db: Database) {
    this.#db = db;
  }

  /** Stores the list if it is new. */
  idOf(words: readonly string[]): number {
    const text = words.join(" ");
    let id = this.#ids.get(text);
    if (id === undefined) {
      this.#db.run("INSERT OR IGNORE INTO word_lists (text) VALUES (?)", text);
      [id] = this.#db.one<[number]>("SELECT id FROM word_lists WHERE text = ?", text);
      this.#keep(id, text);
    }
    return id;
  }

  wordsOf(id: number): readonly string[] {
    return (
      this.#words.get(id) ?? this.#keep(id, this.#db.one<[string]>("SELECT text FROM word_lists WHERE id = ?", id)[0])
    );
  }

  /** For after a rollback, which frees the numbers that it had given out. */
  forget(): void {
    this.#ids.clear();
    this.#words.clear();
  }

  #keep(id: number, text: string): readonly string[] {
    if (this.#ids.size >= CACHED_LISTS) this.forget();
    const words = text.split(" ");
    this.#ids.set(text, id);
    this.#words.set(id, words);
    return words;
  }
}
