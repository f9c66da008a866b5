// What ledgers answer about levels, leagues, teams, claims and attachments.
import type { Outcome } from "../problem.ts";
import type { BoardKey } from "../rules/board-id.ts";
import type { Whole } from "../rules/decimal.ts";
import type { Group } from "../rules/label.ts";
import type { ModeRef, Reward } from "../rules/mode.ts";
import type { Signed } from "./signed.ts";
import type { Played } from "../rewards/played.ts";

export interface Seat extends Group {
  /** The round's window. */
  round: string;
}

export interface LeagueState {
  /** The one that has been set for their next seat, or else where they sit in the newest open round, or else where they will next. */
  division?: string;
  /** Of the mode, as the ledger knows it. If it knows none, this is 0 and there is no `division`: they are in the lowest. */
  version: number;
  /** There was no room for the watcher. */
  unwatched?: true;
  /** In the rounds that have not closed. A closed round's player index has their group, as a standing's label. */
  seats: Seat[];
}

/** Seats that follow one another in one division, from `place` in `group` on. Places count from 1. */
export interface Grant {
  group: number;
  place: number;
  /** The group size that they were counted by. */
  size: number;
}

/** A team's standing as its contributions gave it at one moment. */
export interface TeamTotal {
  /** The board of the teams: its label has `teams`. */
  board: BoardKey;
  team: string;
  /** As text, it is higher for a later state of the contributions. A total with a lower one than the last is ignored. */
  stamp: string;
  /** Absent if the team is not ranked. Its entry's metadata is `{"members": n}`. */
  standing?: { columns: Whole[]; achievedAt: number; members: number };
}

export interface Claim {
  window: string;
  level?: string;
  id: string;
  reward: Reward;
  revision: number;
}

/** Each is safe to call twice. One that names a player who has moved is passed on to their new ledger. */
export interface CompetitionCalls {
  /** `watcher` is a hub to tell when the player is next seated. */
  league(mode: ModeRef, player: string, watcher?: string): Promise<LeagueState>;
  /** For their next seat. */
  setDivision(mode: ModeRef, player: string, division: string, signed?: Signed): Promise<Outcome<void>>;
  /** For the consumer, with the keys sent to SEATS: seats those whose division is known, and has the others wait. */
  seat(subjects: string[]): Promise<void>;
  /** For the ledger that holds SEAT_COUNTER. No seat is given out twice. */
  grantSeats(mode: ModeRef, wanted: [round: string, division: string, count: number][]): Promise<Grant[]>;
  /** Sends some of those who waited under an older version of the mode to SEATS again. Returns whether none is left. */
  releaseWaiting(mode: ModeRef): Promise<boolean>;
  /** The players whom a closing round promotes or demotes, each with their new division. */
  moveDivisions(mode: ModeRef, round: string, moves: [player: string, division: string][]): Promise<void>;

  /** For the ledger of each `teamPlayer(team)`. It is taken while the window is closing, too. */
  setTeams(mode: ModeRef, totals: TeamTotal[]): Promise<void>;

  /** For each mode that the player has a record in, or for one. */
  played(player: string, modeId?: string): Promise<Played[]>;
  /** Stores the claim unless its board has one of the player's. Answers with the one that stands, once R2 has it. */
  claim(mode: ModeRef, player: string, claim: Claim): Promise<Outcome<Claim>>;
  /** The players' claims in some windows, on any level unless one is named. */
  claims(modeId: string, players: string[], windows: string[], level?: string): Promise<[player: string, Claim][]>;

  /**
   * Gives the score the file named by `token`, and sends any that it had to DISCARDS. It is a 409 unless the score
   * holds a standing. Without a token it only checks that. `match` is a `scoreId`.
   */
  attach(mode: ModeRef, player: string, match: string, token?: string, signed?: Signed): Promise<Outcome<void>>;
  /** Whether a board, open or closed, still shows the score that has this file. */
  showsAttachment(modeId: string, player: string, token: string): Promise<boolean>;

  /** Begins to empty a level's open boards of the scores received by `at`. */
  beginClearing(mode: ModeRef, level: string, at: number): Promise<void>;
  /** One step of that, over the next players `among`, or all. Returns the player to go on after, or null. */
  clearLevel(
    mode: ModeRef,
    level: string,
    at: number,
    after: string,
    among: string[] | undefined,
  ): Promise<string | null>;
}
