// A team's standing is worked out from the board of its contributions, whenever that board has changed.
//
// Several consumers may read one team at once, and their totals reach its owner in any order. So each takes a ticket
// from the coordinator before it reads, and the owner keeps the total with the highest. Whoever applies a change
// takes a ticket afterwards, so the highest ticket's reading began after every change. The shards' own versions
// could not order the readings of a board that spans shards, since other boards raise them too.
import type { FinalFiles } from "../archive/final-files.ts";
import { type Bytes, fromBlob } from "../bytes.ts";
import { ensure, itemAt, sum, zip } from "../collections.ts";
import { type Call, logFailure } from "../delivery/router.ts";
import type { TeamTotal } from "../protocol/competitions.ts";
import type { Ticket } from "../protocol/coordinator.ts";
import type { Platform } from "../protocol/platform.ts";
import type { Slice, SliceQuery } from "../protocol/shard.ts";
import { type Digest, digestOf, EMPTY_DIGEST, joinDigests } from "../ranking/digest.ts";
import { segmentPrefix } from "../ranking/prefix.ts";
import { packAll, unpackEntries } from "../ranking/records.ts";
import { columnCount, orderOf } from "../ranking/sort-key.ts";
import { spanOf } from "../ranking/spans.ts";
import { withoutRepeats } from "../reading/entries.ts";
import { type Address, type BoardId, boardKey, parseAddress, parseBoardId, shardName } from "../rules/board-id.ts";
import type { Whole } from "../rules/decimal.ts";
import { type Label, labelOf, parseLabel } from "../rules/label.ts";
import type { Rules } from "../rules/mode.ts";
import { compareUtf8 } from "../bytes.ts";

type TeamStanding = TeamTotal["standing"];

/** Read besides the counted entries, in place of members who are moving between two shards and so show in both. */
const SPARE_ENTRIES = 16;

function negated(value: Whole): Whole {
  return typeof value === "number" ? 0 - value : String(-BigInt(value));
}

/** `counted` is the digest of the contributions that count. */
function standingFrom(rules: Rules, counted: Digest, members: number): TeamStanding {
  const least = rules.order === "asc" ? (rules.teams?.count ?? 1) : 1;
  if (members < least) return undefined;
  const columns = counted.sums.map((total, i) => (orderOf(rules, i) === "desc" ? negated(total) : total));
  return { columns, achievedAt: counted.latest, members };
}

/** From the closed board's current revision. An erased member's contribution still counts. */
export async function closedTeamStanding(files: FinalFiles, rules: Rules, label: Label): Promise<TeamStanding> {
  const { chunks } = await files.board(label);
  let [counted, wanted] = [EMPTY_DIGEST, rules.teams?.count ?? Infinity];
  for (const chunk of chunks) {
    const taken = Math.min(wanted, chunk.count);
    if (taken === 0) continue;
    const packed = fromBlob((await files.chunk(label, chunk)).view(0, taken));
    counted = joinDigests(counted, digestOf(packed, columnCount(rules)));
    wanted -= taken;
  }
  return standingFrom(
    rules,
    counted,
    sum(chunks, ({ count }) => count),
  );
}

/** What each of a board's shards is asked. Where the best few may lie in several, no one shard can sum them. */
function queryFor(rules: Rules, shards: number): SliceQuery {
  const count = rules.teams?.count ?? null;
  if (count !== null && shards > 1) return { at: 0, before: 0, after: count + SPARE_ENTRIES };
  return { at: count ?? Number.MAX_SAFE_INTEGER, before: 0, after: 0, columns: columnCount(rules) };
}

/** `slices` answer `queryFor`, in board order. */
function liveStanding(rules: Rules, slices: Slice[]): TeamStanding {
  const members = sum(slices, ({ count }) => count);
  const digests = slices.flatMap(({ digest }) => digest ?? []);
  if (digests.length > 0) return standingFrom(rules, digests.reduce(joinDigests), members);
  const found = slices.flatMap(({ entries }) => unpackEntries(entries));
  const distinct = withoutRepeats(rules, found);
  const counted = digestOf(packAll(distinct.slice(0, rules.teams?.count ?? undefined)), columnCount(rules));
  return standingFrom(rules, counted, members - (found.length - distinct.length));
}

/** Undefined if the coordinator does not answer. */
function takeTicket(
  platform: Platform,
  address: Address,
  call: Call,
  moved?: number,
): Promise<Ticket | "needless" | "lost" | void> {
  const { board, generation } = parseAddress(address);
  const coordinator = platform.coordinator(board);
  const target = { name: board, probe: () => coordinator.ranges() };
  return call(target, () => coordinator.ticket(generation, moved)).catch((error: unknown) =>
    logFailure(platform, board, error),
  );
}

/** For each label, its slices in board order, or undefined if one of its shards gave none. */
async function readBoards(
  platform: Platform,
  board: BoardId,
  { shards }: Ticket,
  { rules, labels, call }: { rules: Rules; labels: Label[]; call: Call },
): Promise<{ slices: (Slice[] | undefined)[]; moved?: number }> {
  const byShard = new Map<number, [prefix: Bytes, query: SliceQuery][]>();
  const places = labels.map(segmentPrefix).map((prefix) => {
    const { parts } = spanOf(shards, prefix);
    const query = queryFor(rules, parts.length);
    return parts.map(({ id }) => ({ id, place: ensure(byShard, id, () => []).push([prefix, query]) - 1 }));
  });
  const answers = new Map<number, Slice[]>();
  let moved: number | undefined;
  await Promise.all(
    byShard.entries().map(async ([id, queries]) => {
      const name = shardName(board, id);
      const shard = platform.shard(name);
      const answer = await call({ name, probe: () => shard.summary() }, () => shard.slicesAcross(queries)).catch(
        (error: unknown) => logFailure(platform, name, error),
      );
      if (answer === "moved") moved = id;
      else if (answer) answers.set(id, answer);
    }),
  );
  const slices = places.map((parts) =>
    parts.every(({ id }) => answers.has(id))
      ? parts.map(({ id, place }) => itemAt(answers.get(id) ?? [], place))
      : undefined,
  );
  return { slices, moved };
}

/**
 * For a consumer that has sent changes of these contribution boards to `address`, whatever generation that names.
 * It makes one call to the coordinator and one to each shard, and does that once more if a shard has moved.
 * The changes of a label that has `failed` must be sent again.
 */
export async function liveTeamTotals(
  platform: Platform,
  address: Address,
  rules: Rules,
  labels: Label[],
  call: Call,
): Promise<{ totals: TeamTotal[]; failed: Label[] }> {
  const { board } = parseAddress(address);
  const { window } = parseBoardId(board);
  const totals: TeamTotal[] = [];
  // In the order of their keys, so that a shard loads each page once however small its cache is.
  let [left, moved] = [[...new Set(labels)].sort(compareUtf8), undefined as number | undefined];
  for (let tries = 0; tries < 2 && left.length > 0 && (tries === 0 || moved !== undefined); tries++) {
    const ticket = await takeTicket(platform, address, call, moved);
    if (ticket === "needless") return { totals, failed: [] };
    if (!ticket || ticket === "lost") break;
    const read = await readBoards(platform, board, ticket, { rules, labels: left, call });
    const unread: Label[] = [];
    for (const [label, slices] of zip(left, read.slices)) {
      const { level, team = "" } = parseLabel(label);
      const teams = boardKey(rules.id, window, labelOf({ level, teams: true }));
      if (slices) totals.push({ board: teams, team, stamp: ticket.stamp, standing: liveStanding(rules, slices) });
      else unread.push(label);
    }
    [left, moved] = [unread, read.moved];
  }
  return { totals, failed: left };
}
