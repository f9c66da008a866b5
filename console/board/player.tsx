// Finding a player, and their place among their neighbours.
import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import { type Board, type PlayerView, RostrumError } from "../../client/index.ts";
import { textOf, useAction } from "../common/action.ts";
import { formatNumber, nameOf } from "../common/format.ts";
import { Card, Figure } from "../common/parts.tsx";
import { Failure, Loading } from "../common/states.tsx";
import { Entries } from "./entries.tsx";

const NEIGHBOURS = 2;
/** The server finds players by id alone, so a name is looked for in the largest page that it gives. */
const NAMES_SEARCHED = 1000;

async function findPlayer(board: Board, text: string): Promise<string> {
  const [{ entries, total }, byId] = await Promise.all([
    board.top({ limit: NAMES_SEARCHED }),
    // A name need not be a valid id.
    board.player(text, { around: 0 }).catch((error: unknown) => {
      if (error instanceof RostrumError && !error.transient) return null;
      throw error;
    }),
  ]);
  const wanted = text.trim().toLocaleLowerCase();
  const found =
    byId ??
    entries.find(({ name }) => name?.toLocaleLowerCase() === wanted) ??
    entries.find((entry) => entry.player_id && nameOf(entry).toLocaleLowerCase().includes(wanted));
  if (found?.player_id) return found.player_id;
  const caveat = total > entries.length ? ` Below the top ${formatNumber(NAMES_SEARCHED)}, use the player's id.` : "";
  throw new Error(`No “${text}” on this board.${caveat}`);
}

interface PlayerCardProps {
  board: Board;
  decimals: number;
  playerId: string | undefined;
  /** Undefined while it loads, and null without a standing. */
  player: PlayerView | null | undefined;
  onPick: (playerId: string | undefined) => void;
}

export function PlayerCard({ board, decimals, playerId, player, onPick }: PlayerCardProps): VNode {
  const search = useAction();
  const find = search.submit(async (fields) => onPick(await findPlayer(board, textOf(fields, "player"))));
  const clear = playerId && (
    <button type="button" class="quiet" onClick={() => onPick(undefined)}>
      Clear
    </button>
  );
  return (
    <Card title="Find a player" actions={clear}>
      <form class="search" role="search" onSubmit={find}>
        <input
          name="player"
          aria-label="Name or player id"
          placeholder="Name or player id"
          required
          pattern=".*\S.*"
          autocomplete="off"
          autocapitalize="off"
          spellcheck={false}
        />
        <button aria-disabled={search.isBusy}>Find</button>
      </form>
      <Failure error={search.error} />
      {!playerId && <p class="muted">Or pick a row, to follow that player among their neighbours.</p>}
      {playerId && player === undefined && <Loading rows={2 * NEIGHBOURS + 1} />}
      {playerId && player === null && (
        <p class="muted unranked">
          <bdi>{playerId}</bdi> has no score on this board yet.
        </p>
      )}
      {player && <Place player={player} decimals={decimals} onPick={onPick} />}
    </Card>
  );
}

function Place({
  player,
  decimals,
  onPick,
}: { player: PlayerView } & Pick<PlayerCardProps, "decimals" | "onPick">): VNode {
  const entries = useMemo(
    () => [...player.above.slice(-NEIGHBOURS), player, ...player.below.slice(0, NEIGHBOURS)],
    [player],
  );
  return (
    <>
      <dl class="place">
        <Figure label="Rank">
          {formatNumber(player.rank)} <small>of {formatNumber(player.total)}</small>
        </Figure>
        {/* Rounded down: nobody is ahead of 100%. */}
        <Figure label="Ahead of">{formatNumber(Math.floor(player.percentile * 10) / 10, 1)}%</Figure>
      </dl>
      <Entries
        label="Neighbours"
        entries={entries}
        decimals={decimals}
        playerId={player.player_id ?? undefined}
        onPick={onPick}
      />
    </>
  );
}
