import { POOL, REQUEST, SECOND } from "../../shared/limits.ts";

/**
 * One member's estimate of the whole pool's load, with no call to any other. Callers pick members at random,
 * so a request from one who picks among n stands for n requests.
 */
export class PoolLoad {
  /** Requests a second. Each one's weight fades over about a second. */
  #rate = 0;
  #at = 0;

  /** Counts a request, and returns how many members the load calls for. */
  note(members: number, now: number, bodyBytes = 0): number {
    // Only an attachment is larger than that, and it is not parsed.
    const weight = 1 + Math.floor(Math.min(bodyBytes, REQUEST.bodyBytes) / POOL.requestBytes);
    this.#rate = this.#rate * Math.exp(-Math.max(0, now - this.#at) / SECOND) + members * weight;
    this.#at = now;
    return Math.min(POOL.members, Math.ceil(this.#rate / POOL.memberRequests));
  }
}
