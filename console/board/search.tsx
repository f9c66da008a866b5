// The search box. It follows a player by itself only when no one else could be meant, and otherwise lists the matches.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Board } from "../../client/index.ts";
import { textOf, useAction } from "../common/action.ts";
import { counted, formatNumber, type ScoreFormat } from "../common/format.ts";
import { Failure } from "../common/states.tsx";
import { Entries } from "./entries.tsx";
import { deepen, findId, type NameSearch, newSearch } from "./name-search.ts";

const FURTHER_PAGES = 20;
const MATCHES_SHOWN = 20;

interface SearchProps {
  board: Board;
  format: ScoreFormat;
  onPick: (playerId: string | undefined) => void;
}

function describe({ text, whole, partial, depth, cursor }: NameSearch): string {
  const count = whole.length + partial.length;
  const where = cursor === null ? "on this board" : `in the top ${formatNumber(depth)}`;
  return [
    whole.length === 0 && `Nobody is named “${text.trim()}” ${where}.`,
    count > 0 && (whole.length === 0 ? "Names that contain it:" : `${counted(count, "match", "matches")} ${where}:`),
  ]
    .filter((sentence) => sentence !== false)
    .join(" ");
}

export function Search({ board, format, onPick }: SearchProps): VNode {
  const action = useAction();
  const [search, setSearch] = useState<NameSearch>();
  const pick = (playerId: string): void => {
    setSearch(undefined);
    onPick(playerId);
  };
  const find = action.submit(async (fields) => {
    setSearch(undefined);
    const text = textOf(fields, "player");
    const id = await findId(board, text);
    if (id !== undefined) return pick(id);
    const found = await deepen(board, newSearch(text), 1);
    const isCertain = found.cursor === null && found.whole.length === 1 && found.partial.length === 0;
    if (isCertain) return pick(found.whole[0]!.player_id!);
    // Or the last player's rank would stand under this name, as if it were the answer.
    onPick(undefined);
    setSearch(found);
  });
  const matches = search ? [...search.whole, ...search.partial] : [];

  return (
    <>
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
        <button aria-disabled={action.isBusy}>Find</button>
      </form>
      <Failure error={action.error} />
      {search && (
        <div class="stack matches">
          <p role="status">{describe(search)}</p>
          {matches.length > 0 && (
            <Entries
              key={search.depth}
              label="Matches"
              entries={matches.slice(0, MATCHES_SHOWN)}
              format={format}
              playerId={undefined}
              onPick={pick}
            />
          )}
          {matches.length > MATCHES_SHOWN && (
            <p class="muted">And {formatNumber(matches.length - MATCHES_SHOWN)} more. Type more of the name.</p>
          )}
          {search.cursor !== null && (
            <div class="spread">
              <p class="muted">A player id is found at any rank.</p>
              <button
                type="button"
                aria-disabled={action.isBusy}
                onClick={() => action.run(async () => setSearch(await deepen(board, search, FURTHER_PAGES)))}
              >
                Search further down
              </button>
            </div>
          )}
        </div>
      )}
    </>
  );
}
