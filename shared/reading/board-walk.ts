// Finds the boards of one kind among all of a mode's. Labels of one kind sort together within their level,
// so a run of a million unwanted boards is passed in one step.
import { LISTING } from "../limits/lists.ts";
import { isPlayerBoard, type Label, levelLabel, parseLabel } from "../rules/label.ts";

export type BoardKind = "players" | "teams" | "groups";

/** A board, or a place between two. Windows and labels are each in order. */
export interface BoardPlace {
  window: string;
  segment: Label;
}

/** The first `limit` boards after a place, of any kind. Fewer means that there are no more. */
export type BoardLister<T> = (after: BoardPlace, limit: number) => Promise<T[]>;

export function isOfKind(label: Label, kind: BoardKind): boolean {
  if (kind === "players") return isPlayerBoard(label);
  const { teams, group } = parseLabel(label);
  return Boolean(kind === "teams" ? teams : group);
}

// Within a level, the order is: its own board, "&", "+…", then "^…" among the segments. These fall between them.
const AFTER_CONTRIBUTIONS = ",";
const BEFORE_GROUPS = "^";
const AFTER_GROUPS = "_";
const AFTER_ALL = "~";

/** The furthest place from a board on that passes no board of the kind. */
function skipFrom(label: Label, kind: BoardKind): Label {
  const { level, group } = parseLabel(label);
  const start = levelLabel(level);
  if (kind === "teams") return label === start ? label : start + AFTER_ALL;
  if (isOfKind(label, kind)) return label;
  if (kind === "players") return start + (group ? AFTER_GROUPS : AFTER_CONTRIBUTIONS);
  return start + (label < start + BEFORE_GROUPS ? BEFORE_GROUPS : AFTER_ALL);
}

/** Up to `limit` boards of a kind after a place, in bounded work. `next` is where to go on, or null at the end. */
export async function walkBoards<T extends BoardPlace>(
  list: BoardLister<T>,
  kind: BoardKind,
  from: BoardPlace,
  limit: number,
): Promise<{ boards: T[]; next: BoardPlace | null }> {
  let boards: T[] = [];
  let next = from;
  for (let round = 0; round < LISTING.rounds; round++) {
    const asked = round === 0 ? limit : Math.max(limit - boards.length, LISTING.roundBoards);
    const listed = await list(next, asked);
    boards = boards.concat(listed.filter(({ segment }) => isOfKind(segment, kind)));
    const [lastWanted, lastListed] = [boards[limit - 1], listed[asked - 1]];
    if (lastWanted) return { boards: boards.slice(0, limit), next: lastWanted };
    if (!lastListed) return { boards, next: null };
    next = { window: lastListed.window, segment: skipFrom(lastListed.segment, kind) };
  }
  return { boards, next };
}
