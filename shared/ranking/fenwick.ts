// A Fenwick tree of counts. Cell i (from 1) holds the sum of the (i & -i) counts that end at count
// i - 1, so a prefix sum and a search each touch one cell per bit. Indexes outside start at 0.
export class Fenwick {
  readonly #cells: Float64Array;

  constructor(counts: readonly number[]) {
    const cells = new Float64Array(counts.length + 1);
    cells.set(counts, 1);
    for (let i = 1; i < cells.length; i++) {
      const parent = i + (i & -i);
      if (parent < cells.length) cells[parent]! += cells[i]!;
    }
    this.#cells = cells;
  }

  get total(): number {
    return this.before(this.#cells.length - 1);
  }

  /** The sum of counts [0, index). */
  before(index: number): number {
    let total = 0;
    for (let i = index; i > 0; i -= i & -i) total += this.#cells[i]!;
    return total;
  }

  /** The index of the count that holds `position`, or the number of counts if it is past the total. */
  find(position: number): number {
    let index = 0;
    let left = position;
    for (let step = 1 << (31 - Math.clz32(this.#cells.length)); step > 0; step >>= 1) {
      const cell = this.#cells[index + step];
      if (cell !== undefined && cell <= left) {
        index += step;
        left -= cell;
      }
    }
    return index;
  }
}
