// Which windows and boards have final standings. One listing of segments/<mode id>/ finds a mode's
// segment boards, from the names of empty files:
//
//   <window>/<segment>       a board that has files of its own
//   <window>/!["a:b", …]     the window's packed boards, if their names fit a path
//   <window>/!               otherwise: they are in the pack directory
import { Buffer } from "node:buffer";
import { compareUtf8 } from "../bytes.ts";
import { runsOf } from "../collections.ts";
import { PLATFORM } from "../limits.ts";
import { fanOut } from "../protocol/fan-out.ts";
import { segmentOf, segmentPrefix } from "../ranking/prefix.ts";
import { type Bucket, listPaths } from "./bucket.ts";
import { closedPrefix, FinalFiles, finalPrefix, segmentsPrefix } from "./final-files.ts";

/** No segment's name begins with this, and it sorts before them all. */
const PACKED = "!";
/** R2's limit on a key. */
const PATH_BYTES = 1024;
const PATHS_PER_STEP = 500;

export async function listOwnBoard(files: FinalFiles, segment: string): Promise<void> {
  if (segment !== "") await files.bucket.put(files.listPrefix + segment, "");
}

/** The first of the window's segments that have files of their own, which the large ones do. */
export async function ownBoards({ bucket, listPrefix }: FinalFiles, limit: number): Promise<string[]> {
  const names = (await listPaths(bucket, listPrefix, limit + 1)).map((path) => path.slice(listPrefix.length));
  return names.filter((name) => !name.startsWith(PACKED)).slice(0, limit);
}

/** `segments` is all of them, or undefined if they are too many to give. */
export async function listPackedBoards(files: FinalFiles, segments: string[] | undefined): Promise<void> {
  const named = files.listPrefix + PACKED + (segments ? JSON.stringify(segments) : "");
  await files.bucket.put(Buffer.byteLength(named) <= PATH_BYTES ? named : files.listPrefix + PACKED, "");
}

/** Some of a mode's closed windows, in the order of their files. */
export async function closedWindows(bucket: Bucket, modeId: string, limit: number, after?: string): Promise<string[]> {
  const prefix = closedPrefix(modeId);
  const paths = await listPaths(bucket, prefix, limit, after && `${prefix}${after}.json`);
  return paths.map((path) => path.slice(prefix.length, -".json".length));
}

function splitName(name: string): [window: string, rest: string] {
  const cut = name.indexOf("/");
  return [name.slice(0, cut), name.slice(cut + 1)];
}

/** The segments that some of a window's files name, in order, with up to `limit` from its directory. */
async function segmentsNamed(files: FinalFiles, names: string[], after: string, limit: number): Promise<string[]> {
  const named = await fanOut(names, async (name) => {
    if (name !== PACKED) return name.startsWith(PACKED) ? (JSON.parse(name.slice(PACKED.length)) as string[]) : [name];
    return (await files.directory.after(segmentPrefix(after), limit)).map(([prefix]) => segmentOf(prefix));
  });
  return [...new Set(named.flat())].sort(compareUtf8);
}

/** Some of the segment boards that a mode, or one of its windows, has final standings for. `after` is "window/segment". */
export async function closedSegments(
  bucket: Bucket,
  modeId: string,
  { window: only, after, limit }: { window: string | undefined; after: string; limit: number },
): Promise<{ window: string; segment: string }[]> {
  const prefix = segmentsPrefix(modeId);
  // A packed board may have a file here too, so it can take two paths to name one board.
  const paths = await listPaths(bucket, only ? `${prefix}${only}/` : prefix, 2 * limit, after && prefix + after);
  const [lastWindow, lastSegment] = splitName(after);
  // The listing began past the packed boards' file of the window that it began in.
  const names = [...(after ? [`${lastWindow}/${PACKED}`] : []), ...paths.map((path) => path.slice(prefix.length))];
  const windows = Map.groupBy(names.map(splitName), ([window]) => window);
  let found: { window: string; segment: string }[] = [];
  for (const run of runsOf(windows, PLATFORM.concurrentCalls, () => 1)) {
    if (found.length >= limit) break;
    const lists = await fanOut(run, async ([window, theirs]) => {
      const files = new FinalFiles(bucket, modeId, window);
      const rests = theirs.map(([, rest]) => rest);
      const segments = await segmentsNamed(
        files,
        rests,
        window === lastWindow ? lastSegment : "",
        limit - found.length,
      );
      return segments.map((segment) => ({ window, segment }));
    });
    found = found.concat(lists.flat());
  }
  return found.slice(0, limit);
}

/**
 * Lists the segment boards among some of a mode's final files, which format 1 did not do.
 * Returns the path to go on after, or null at the end.
 */
export async function listOwnBoards(bucket: Bucket, modeId: string, after: string): Promise<string | null> {
  const paths = await listPaths(bucket, finalPrefix(modeId), PATHS_PER_STEP, after);
  for (const path of paths) {
    const [, window, segment] = /([^/]+)\/boards\/([^/]+:[^/]+)\/current\.json$/.exec(path) ?? [];
    if (window && segment) await listOwnBoard(new FinalFiles(bucket, modeId, window), decodeURIComponent(segment));
  }
  return paths[PATHS_PER_STEP - 1] ?? null;
}
