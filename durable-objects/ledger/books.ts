// One transaction's view of the ledger. Operations change careers and names and say what to log.
// `close` alone works out what the boards must be told, so no operation can forget to tell them.
import { type Bytes, utf8 } from "../../shared/bytes.ts";
import { ensure } from "../../shared/collections.ts";
import type { LogEvent } from "../../shared/protocol/events.ts";
import { CORRECTIONS } from "../../shared/protocol/messages.ts";
import { pack, packAll, unpackChanges } from "../../shared/ranking/records.ts";
import { type Address, type BoardId, boardId, type BoardKey, parseBoardKey } from "../../shared/rules/board-id.ts";
import { findRules, type Mode, type Rules } from "../../shared/rules/mode.ts";
import { placesOf } from "../../shared/rules/places.ts";
import { encodeDetails, keyOf, type Standing } from "../../shared/rules/standing.ts";
import { hasClosedWindows, isLive, takesChanges } from "../../shared/rules/window-state.ts";
import { Account } from "./account.ts";
import { type Extras, hasInheritedBan, isBanned, newCareer } from "./career.ts";
import type { KnownModes } from "./known-modes.ts";
import type { Names, PlayerRow, PlayerStore } from "./player-store.ts";
import type { Signatures } from "./signatures.ts";
import type { Tombstones } from "./tombstones.ts";

export interface Stores {
  players: PlayerStore;
  modes: KnownModes;
  tombstones: Tombstones;
  signatures: Signatures;
}

const NO_NAMES: Names = { records: [] };

/** What a transaction adds to the outbox. */
export interface Draft {
  events: LogEvent[];
  /** Each item is one entry's changes, which stay in one commit. */
  changes: Map<Address, Bytes[]>;
  /** Entries that moved down. Until it is deleted, the old key above inflates the player's rank. */
  demoted: { board: BoardId; player: string; key: Bytes }[];
}

/** One board's changes, and what is needed to make them, looked up once per transaction. */
interface BoardDraft {
  id: BoardId;
  rules: Rules;
  records: Bytes[];
}

/** What turns one standing's entry into another's. */
interface Difference {
  was: Standing | undefined;
  is: Standing | undefined;
  changes: Bytes;
  demotedFrom?: Bytes;
}

function difference(
  rules: Rules,
  player: string,
  [was, is]: (Standing | undefined)[],
  name: string | null,
  renamed: boolean,
): Difference {
  const [oldKey, newKey] = [was && keyOf(rules, was, player), is && keyOf(rules, is, player)];
  if (oldKey === newKey && was?.metadata === is?.metadata && !renamed) return { was, is, changes: "" };
  const removal = oldKey && oldKey !== newKey ? pack(oldKey, null) : "";
  const changes = newKey ? removal + pack(newKey, encodeDetails(name, is!.metadata)) : removal;
  return { was, is, changes, demotedFrom: oldKey && newKey && oldKey < newKey ? oldKey : undefined };
}

export class Books {
  readonly now: number;
  readonly stores: Stores;
  readonly #accounts = new Map<string, Map<string, Account>>();
  /** By player, as far as they have been read. */
  readonly #names = new Map<string, Names>();
  readonly #renamed = new Set<string>();
  readonly #draft: Draft = { events: [], changes: new Map(), demoted: [] };

  constructor(stores: Stores, now: number) {
    this.stores = stores;
    this.now = now;
  }

  /** The player's account, or a new one that is stored only if it changes. */
  account(mode: Mode, player: string): Account {
    const open = this.#accounts.get(mode.id)?.get(player);
    if (open) return open;
    this.load(mode, [player]);
    return this.#accounts.get(mode.id)!.get(player)!;
  }

  /** Opens many accounts with one query. In key order, neighbours share the pages above them. */
  load(mode: Mode, players: string[]): void {
    const open = ensure(this.#accounts, mode.id, () => new Map<string, Account>());
    const wanted = players.filter((player) => !open.has(player)).sort();
    for (const row of this.stores.players.careers(mode.id, wanted)) this.adopt(mode, row);
    const absent = wanted.filter((player) => !open.has(player));
    if (absent.length === 0) return;
    this.loadNames(absent);
    for (const player of absent) {
      const career = newCareer(this.#newExtras(mode, player));
      const account = new Account(this.stores.players, mode, { player, career }, false);
      account.showName(this.names(player).records);
      open.set(player, account);
    }
  }

  /** Reads many players' names with one query. */
  loadNames(players: string[]): void {
    const wanted = players.filter((player) => !this.#names.has(player));
    if (wanted.length === 0) return;
    const found = this.stores.players.names(wanted);
    for (const player of wanted) this.#names.set(player, found.get(player) ?? NO_NAMES);
  }

  /** Opens a career that the caller has already read. */
  adopt(mode: Mode, row: PlayerRow): Account {
    const account = new Account(this.stores.players, mode, row, true);
    ensure(this.#accounts, mode.id, () => new Map<string, Account>()).set(row.player, account);
    return account;
  }

  /** The player's accounts in every mode, with any that this transaction has opened anew. */
  accountsOf(player: string): Account[] {
    const { players, modes } = this.stores;
    const open = (): Account[] => [...this.#accounts.values()].flatMap((accounts) => accounts.get(player) ?? []);
    // With one mode, an account that is already open is the only one.
    if (modes.count > 1 || open().length === 0)
      for (const id of players.modesOf(player)) this.account(modes.get(id)!, player);
    return open();
  }

  names(player: string): Names {
    this.loadNames([player]);
    return this.#names.get(player)!;
  }

  /** Stores the names, and shows them on every board that takes changes. */
  setNames(player: string, names: Names): void {
    for (const account of this.accountsOf(player)) account.showName(names.records);
    this.#names.set(player, names);
    this.#renamed.add(player);
  }

  /** A time for the player's next event that sorts after their erasure, and after `previous`. */
  after(player: string, previous = -Infinity): number {
    return Math.max(this.now, previous + 1, (this.stores.tombstones.erasedAt(player) ?? -Infinity) + 1);
  }

  log(event: LogEvent): void {
    this.#draft.events.push(event);
  }

  /** Sends a change that is no difference in a career: a standing sent again. */
  send(address: Address, record: Bytes): void {
    ensure(this.#draft.changes, address, () => []).push(record);
  }

  /** Has the player's closed boards checked against the ledger, if the mode has any. */
  correct({ mode, player }: Account): void {
    if (hasClosedWindows(mode)) this.send(CORRECTIONS, pack(utf8(`${mode.id}/${player}`), null));
  }

  close(): Draft {
    const { players } = this.stores;
    // All in the reverse of the order read, since the pages that were read last are still in SQLite's cache.
    for (const player of [...this.#renamed].sort().reverse()) players.saveNames(player, this.names(player));
    for (const [modeId, accounts] of [...this.#accounts].reverse()) {
      const boards = new Map<BoardKey, BoardDraft>();
      for (const account of [...accounts.values()].reverse()) {
        this.#compare(account, boards);
        if (account.state === "erased") players.deleteCareer(modeId, account.player);
        if (account.state === "changed") this.#save(account);
      }
      for (const [board, { records }] of boards) {
        const mode = this.stores.modes.get(modeId)!;
        for (const { host, prefix } of placesOf(mode, board))
          for (const address of this.stores.modes.addresses(boardId(mode, host)))
            for (const record of records)
              this.send(
                address,
                packAll(unpackChanges(record).map(({ key, value }) => ({ key: prefix + key, value }))),
              );
      }
    }
    return this.#draft;
  }

  #save(account: Account): void {
    const { mode, player, career } = account.pruned();
    this.stores.players.saveCareer(mode.id, player, career);
    // The id is stored again, so the list of bans can name it again.
    if (hasInheritedBan(career))
      this.stores.players.saveBan(mode.id, { player, at: career.extras.erasedAt!, reason: null });
  }

  #newExtras(mode: Mode, player: string): Extras {
    const { tombstones } = this.stores;
    const extras: Extras = {};
    // With no past, its standings are complete under a replay's rules from the start.
    if (mode.nextRules !== undefined) extras.replayed = mode.nextRules;
    const erasedAt = tombstones.erasedAt(player);
    if (erasedAt === undefined) return extras;
    extras.erasedAt = erasedAt;
    if (tombstones.erasedAt(player, mode.id) === erasedAt) extras.ban = { at: erasedAt, active: true };
    return extras;
  }

  #compare({ mode, player, career, shown, shownName, state }: Account, boards: Map<BoardKey, BoardDraft>): void {
    if (state === "unchanged") return;
    const renamed = career.name !== shownName;
    const showing = state === "erased" || isBanned(career) ? undefined : career.standings;
    const draftOf = (key: BoardKey): BoardDraft =>
      ensure(boards, key, () => ({
        id: boardId(mode, key),
        rules: findRules(mode, parseBoardKey(key).rules)!,
        records: [],
      }));
    let last: Difference | undefined;
    const compareOn = (key: BoardKey): void => {
      const [was, is] = [shown.get(key), showing?.get(key)];
      if (was === is && !renamed) return;
      if (!(state === "erased" ? isLive(mode, key) : takesChanges(mode, key))) return;
      const { id, rules, records } = draftOf(key);
      // A standing belongs to one set of rules, so the same pair gives the same changes on every board.
      if (!last || last.was !== was || last.is !== is)
        last = difference(rules, player, [was, is], career.name, renamed);
      if (last.changes !== "") records.push(last.changes);
      if (last.demotedFrom) this.#draft.demoted.push({ board: id, player, key: last.demotedFrom });
    };
    for (const key of shown.keys()) compareOn(key);
    for (const key of showing?.keys() ?? []) if (!shown.has(key)) compareOn(key);
    // A window is closed, and its standings kept, only if it has a board. A change of nothing opens one.
    for (const key of state === "changed" && !showing ? career.standings.keys() : []) {
      if (parseBoardKey(key).segment === "" && takesChanges(mode, key)) draftOf(key).records.push(pack("", null));
    }
  }
}
