// An erased player's files are found by listing, since the ledger has forgotten them, and never knew of an
// upload that was cut off.
import { playerAttachmentsPrefix } from "../../shared/archive/attachments.ts";
import { type Bucket, listPaths } from "../../shared/archive/bucket.ts";
import { fanOut } from "../../shared/protocol/fan-out.ts";
import type { LedgerApi } from "../../shared/protocol/ledger.ts";
import type { Remote } from "../../shared/protocol/platform.ts";
import { AGAIN, type Next } from "./job.ts";

/** Each costs a call to the ledger. */
const FILES_PER_STEP = 250;

/** One step in one mode. A file that a board shows is a new player's, who has taken the id since. */
export async function eraseAttachments(
  bucket: Bucket,
  home: Remote<LedgerApi>,
  [modeId, player]: [string, string],
  cursor: { after?: string },
): Promise<Next> {
  const prefix = playerAttachmentsPrefix(modeId, player);
  const paths = await listPaths(bucket, prefix, FILES_PER_STEP, cursor.after);
  const shown = await fanOut(paths, (path) => home.showsAttachment(modeId, player, path.slice(prefix.length)));
  const theirs = paths.filter((_, i) => !shown[i]);
  if (theirs.length > 0) await bucket.delete(theirs);
  cursor.after = paths.at(-1);
  return paths.length < FILES_PER_STEP ? "done" : AGAIN;
}
