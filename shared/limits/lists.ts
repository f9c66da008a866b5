import { SECOND } from "./platform.ts";

/** The work of one page of boards. A page that reaches a limit ends early, with a cursor. */
export const LISTING = {
  /** Listings of a window's boards. Each but the first follows a run of boards that are not wanted. */
  rounds: 16,
  /** The least that such a later listing asks for, so that it passes many short runs at once. */
  roundBoards: 2000,
  /** Boards whose total takes a read of its own: whole windows, and closed boards that are large or revised. */
  countedBoards: 1000,
  /** Of one mode. Only an import of old scores opens more than a few dozen. */
  openWindows: 5000,
  /** How long a listing from the registry or R2 is kept. A read is promised to be exact 2 s after the last change. */
  storedMs: 2 * SECOND,
} as const;

/** An export of all of a closed window's boards. */
export const WINDOW_EXPORT = {
  /** Boards with files of their own. Each takes two of the request's 10,000 calls, where a packed board takes none. */
  ownBoards: 4000,
  /** The most files of a window that a member of the pool exports. A small window has 3 for its own board and 3 for a pack. */
  poolFiles: 9,
} as const;
