// A team's members are in many ledgers, but its entry may have only one sender. So after changes to a team's
// contributions are applied, its total is read from the shards and given to the ledger that owns the team.
// The owner keeps the total with the highest stamp, so totals may be repeated and reordered.
import { runsOf } from "../collections.ts";
import { ledgerTarget } from "../delivery/breaker.ts";
import { type Call, logFailure } from "../delivery/router.ts";
import { CONSUMER } from "../limits.ts";
import type { TeamTotal } from "../protocol/competitions.ts";
import type { Platform } from "../protocol/platform.ts";
import { directoryOf } from "../reading/directory.ts";
import { type Address, ledgerName, parseAddress, parseBoardId, segmentIn } from "../rules/board-id.ts";
import { teamPlayer } from "../rules/ids.ts";
import { type Label, labelOf, parseLabel } from "../rules/label.ts";
import { ledgerOf } from "../rules/ledger-map.ts";
import { findRules, type Mode, refOf, type Rules } from "../rules/mode.ts";
import { isLive } from "../rules/window-state.ts";
import { liveTeamTotals } from "./totals.ts";

/** Few enough for a ledger to store well within a call's deadline. */
const TOTALS_PER_CALL = 1000;

/** One team's total, and the address whose changes it follows. */
interface Reading {
  address: Address;
  mode: Mode;
  total: TeamTotal;
}

/** The board that a total was read from. */
export function contributionsLabel({ board, team }: TeamTotal): Label {
  return labelOf({ level: parseLabel(segmentIn(board)).level, team });
}

/**
 * Undefined if the address's boards are no longer live, or have no teams. Only the registry's own word is taken for
 * that, since a cached mode may be from before its teams were turned on.
 */
async function rulesWithTeams(platform: Platform, address: Address): Promise<[Mode, Rules] | undefined> {
  const { epoch, modeId, key, rules: id } = parseBoardId(parseAddress(address).board);
  const rulesIn = (mode: Mode | null | undefined): [Mode, Rules] | undefined => {
    if (mode?.epoch !== epoch || !isLive(mode, key)) return undefined;
    const rules = findRules(mode, id);
    return rules?.teams && [mode, rules];
  };
  return rulesIn(await directoryOf(platform).modeById(modeId)) ?? rulesIn(await platform.registry.modeById(modeId));
}

/** One invocation's work on teams: any number of `read`s, and then one `send`. Neither throws. */
export class TeamRefresh {
  readonly #platform: Platform;
  readonly #call: Call;
  readonly #readings: Reading[] = [];
  readonly #failed: [Address, Label][] = [];

  constructor(platform: Platform, call: Call) {
    this.#platform = platform;
    this.#call = call;
  }

  /** Reads the totals of some boards of contributions. */
  async read(address: Address, labels: Label[]): Promise<void> {
    if (labels.length === 0) return;
    const platform = this.#platform;
    let failed = labels;
    try {
      const [mode, rules] = (await platform.deadline(rulesWithTeams(platform, address), CONSUMER.callMs)) ?? [];
      if (!mode || !rules) return;
      const found = await liveTeamTotals(platform, address, rules, labels, this.#call);
      for (const total of found.totals) this.#readings.push({ address, mode, total });
      failed = found.failed;
    } catch (error) {
      logFailure(platform, address, error);
    }
    for (const label of failed) this.#failed.push([address, label]);
  }

  /** Gives what was read to the owners, one mode's windows together. Returns the boards whose totals did not get there. */
  async send(): Promise<[Address, Label][]> {
    const ownerOf = ({ mode, total }: Reading): string =>
      ledgerName(mode.epoch, ledgerOf(teamPlayer(total.team), mode));
    const calls = [...Map.groupBy(this.#readings, ownerOf)].flatMap(([owner, theirs]) =>
      [...Map.groupBy(theirs, ({ mode }) => mode.id).values()]
        .flatMap((ofMode) => runsOf(ofMode, TOTALS_PER_CALL, () => 1))
        .map((run) => this.#give(owner, run)),
    );
    await Promise.all(calls);
    return this.#failed;
  }

  async #give(owner: string, readings: Reading[]): Promise<void> {
    const platform = this.#platform;
    const newest = readings.map(({ mode }) => mode).reduce((a, b) => (b.version > a.version ? b : a));
    const totals = readings.map(({ total }) => total);
    try {
      await this.#call(ledgerTarget(platform, owner), () => platform.ledger(owner).setTeams(refOf(newest), totals));
    } catch (error) {
      logFailure(platform, owner, error);
      for (const { address, total } of readings) this.#failed.push([address, contributionsLabel(total)]);
    }
  }
}
