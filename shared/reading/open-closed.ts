import { assert } from "../problem.ts";
import type { Boards } from "./boards.ts";
import { ClosedBoard } from "./closed-board.ts";
import type { BoardAddress } from "./live-board.ts";

/** For a window that the address's mode shows to be closed, or with a revision, which any other window refuses. */
export async function openClosed(boards: Boards, address: BoardAddress, revision?: number): Promise<ClosedBoard> {
  const board = await boards.open(address, revision);
  assert(board instanceof ClosedBoard, "a closed window's boards are closed");
  return board;
}
