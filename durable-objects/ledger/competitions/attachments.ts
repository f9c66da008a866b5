// Which entries show an attachment, and when its file may go. The table says which score has which file. After each
// change the standings are given their scores' tokens, and a token that no board shows any more is discarded.
import { utf8 } from "../../../shared/bytes.ts";
import { ensure } from "../../../shared/collections.ts";
import { Problem, quote } from "../../../shared/problem.ts";
import { DISCARDS } from "../../../shared/protocol/messages.ts";
import { pack } from "../../../shared/ranking/records.ts";
import { type BoardKey, parseBoardKey, segmentIn } from "../../../shared/rules/board-id.ts";
import { parseScoreId } from "../../../shared/rules/ids.ts";
import type { Mode } from "../../../shared/rules/mode.ts";
import type { Standing } from "../../../shared/rules/standing.ts";
import { boardState, windowState } from "../../../shared/rules/window-state.ts";
import type { PlayerRecord } from "../record.ts";
import type { Writer } from "../writer.ts";
import { isContributions } from "../../../shared/rules/label.ts";

function hasEnded(mode: Mode, board: BoardKey): boolean {
  return windowState(mode, parseBoardKey(board).window) !== "open";
}

/** The boards on which a score gives the player's standing, with that standing. Some may have closed. */
function heldBy(record: PlayerRecord, match: string): [BoardKey, Standing][] {
  return [...record.openLevel(parseScoreId(match).level).data.standings].filter(
    ([board, one]) => one.match === match && !isContributions(segmentIn(board)),
  );
}

function isShown(record: PlayerRecord, match: string, token: string): boolean {
  const { mode } = record;
  return heldBy(record, match).some(
    ([board, { attachment }]) => attachment === token && (hasEnded(mode, board) || boardState(mode, board) === "open"),
  );
}

function discard(tx: Writer, record: PlayerRecord, match: string, token: string): void {
  record.attachments.delete(match, token);
  tx.log({ type: "detach", ...tx.eventOf(record), match, token });
  tx.changes.add(DISCARDS, pack(utf8(`${record.mode.id}:${token}/${record.player}`), null));
}

/** Without a token it only checks. */
export function attach(tx: Writer, record: PlayerRecord, match: string, token: string | undefined): void {
  const { mode, attachments, data } = record;
  if (attachments.of(match).some((one) => one.token === token)) return;
  const windows = heldBy(record, match)
    .map(([board]) => parseBoardKey(board))
    .flatMap(({ rules, window }) => (rules === mode.activeRules && windowState(mode, window) === "open" ? window : []));
  if (windows.length === 0 || record.isBanned) {
    const detail = `match_id is ${quote(parseScoreId(match).match)}: no open board shows that score`;
    throw new Problem(409, "no_standing", detail);
  }
  if (token === undefined) return;
  const event = tx.eventOf(record);
  attachments.add({ match, token, isKept: false }, event.at);
  data.extras.hasAttachments = true;
  tx.log({ type: "attach", ...event, match, token, windows: [...new Set(windows)] });
}

export function isAttached(record: PlayerRecord, match: string, token: string | undefined): boolean {
  return record.attachments.of(match)[0]?.token === token;
}

/** For a void, which takes the score off closed boards too. */
export function discardAll(tx: Writer, record: PlayerRecord, match: string): void {
  if (record.data.extras.hasAttachments)
    for (const { token } of record.attachments.of(match)) discard(tx, record, match, token);
}

export function showsAttachment(record: PlayerRecord, token: string): boolean {
  const found = record.isBanned ? undefined : record.attachments.byToken(token);
  return found !== undefined && (found.isKept || isShown(record, found.match, token));
}

export function updateAttachments(tx: Writer, record: PlayerRecord): void {
  const { mode, data, attachments, loaded } = record;
  if (!data.extras.hasAttachments) return;
  const tokens = new Map<string, string | null>();
  const tokenOf = (match: string): string | undefined =>
    ensure(tokens, match, () => attachments.of(match)[0]?.token ?? null) ?? undefined;
  const updated = new Map<Standing, Standing>();
  for (const [board, standing] of data.standings) {
    const { match } = standing;
    const attachment = isContributions(segmentIn(board)) ? undefined : tokenOf(match);
    if (attachment !== standing.attachment && record.takesChanges(board))
      data.standings.set(
        board,
        attachment === undefined
          ? { ...standing, attachment }
          : ensure(updated, standing, () => ({ ...standing, attachment })),
      );
  }
  // A restore meets scores in any order, and has the log's word for what was discarded.
  if (mode.restoring) return;
  const holds = (board: BoardKey, token: string): boolean =>
    data.standings.get(board)?.attachment === token && boardState(mode, board) !== "retired";
  const dropped = new Map<string, string>();
  for (const [board, { attachment, match }] of loaded)
    if (attachment !== undefined && !holds(board, attachment)) dropped.set(attachment, match);
  const unshown = [...dropped].filter(([token, match]) => !isShown(record, match, token));
  // The record is about to forget its standings on closed boards, some of which `isShown` has only just read.
  for (const [board, { attachment, match }] of loaded)
    if (attachment !== undefined && hasEnded(mode, board)) attachments.keep(match, attachment);
  for (const [token, match] of unshown)
    if (attachments.of(match).some((one) => one.token === token && !one.isKept)) discard(tx, record, match, token);
}
