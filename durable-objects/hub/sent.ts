import { hash } from "node:crypto";
import type { PlayerPage } from "../../shared/api/replies.ts";
import { ensure } from "../../shared/collections.ts";
import type { Reading } from "../../shared/protocol/hub.ts";
import { pageOf } from "../../shared/reading/own-rank.ts";
import { parseLabel } from "../../shared/rules/label.ts";
import { teamEntry, teamRank } from "../../shared/teams/entries.ts";
import { followsPlayer, type Viewer } from "./viewer.ts";

function digest(text: string): string {
  return hash("sha1", text, "base64");
}

/** Some fields of a message, as JSON to splice in, and what tells them from the last that were sent. */
type Part = [text: string, digest: string];

const NO_LEAGUE: Part = [',"league":null', ""];

/** The parts that a reading's viewers share: the top for each limit, and the league. */
const rendered = new WeakMap<Reading, Map<number | "league", Part>>();

function sharedPart(reading: Reading, key: number | "league", render: () => string): Part {
  const parts = ensure(rendered, reading, () => new Map<number | "league", Part>());
  return ensure(parts, key, (): Part => {
    const text = render();
    return [text, digest(text)];
  });
}

/** What a socket was last sent. A hub that has lost its memory sends every part once more. */
export class Sent {
  readonly viewer: Viewer;
  readonly #isTeams: boolean;
  readonly #digests: { top?: string; page?: string; league?: string } = {};
  /** The newest reading when the player's page began to be read. */
  #playerAt: Reading | undefined;

  constructor(viewer: Viewer) {
    this.viewer = viewer;
    this.#isTeams = parseLabel(viewer.segment).teams ?? false;
  }

  needsPlayer(reading: Reading): boolean {
    return followsPlayer(this.viewer) && this.#playerAt !== reading;
  }

  /** The fields that differ from what the socket has, as JSON to splice in. Notes them as sent. */
  changes(reading: Reading, page?: PlayerPage | null): string {
    const top = this.#ifChanged("top", this.#topPart(reading));
    if (this.viewer.league) return top + this.#groupChanges(reading);
    if (page === undefined) return top;
    this.#playerAt = reading;
    return top + this.#ifChanged("page", this.#pagePart(page));
  }

  #ifChanged(name: "top" | "page" | "league", [text, current]: Part): string {
    if (this.#digests[name] === current) return "";
    this.#digests[name] = current;
    return text;
  }

  #topPart(reading: Reading): Part {
    const { limit } = this.viewer;
    return sharedPart(reading, limit, () => {
      const top = reading.top.slice(0, limit);
      return `,"top":${JSON.stringify(this.#isTeams ? top.map(teamEntry) : top)}${reading.stale ? ',"stale":true' : ""}`;
    });
  }

  #pagePart(page: PlayerPage | null): Part {
    const text = this.#isTeams
      ? `,"team":${JSON.stringify(page && teamRank(page))}`
      : `,"player":${JSON.stringify(page)}`;
    return [text, digest(page ? text.replace(`"as_of":"${page.as_of}"`, "") : text)];
  }

  #groupChanges(reading: Reading): string {
    const { player, around } = this.viewer;
    const { top, league, readAt } = reading;
    const index = top.findIndex(({ player_id }) => player_id === player);
    if (index < 0) return this.#ifChanged("page", this.#pagePart(null)) + this.#ifChanged("league", NO_LEAGUE);
    const first = Math.max(0, index - around);
    // Where the player's tie begins, which is what a percentile goes by even if ranks are dense.
    const place = 1 + top.findIndex(({ rank }) => rank === top[index]?.rank);
    const page = pageOf(top.slice(first, index + around + 1), index - first, top.length, readAt, place);
    const whole = sharedPart(reading, "league", () => `,"league":${JSON.stringify(league)}`);
    return this.#ifChanged("page", this.#pagePart(page)) + this.#ifChanged("league", whole);
  }
}
