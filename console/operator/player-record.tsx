import type { VNode } from "preact";
import type { Mode, RememberedScore } from "../../client/index.ts";
import { formatFields, formatNumber, formatTime } from "../common/format.ts";
import { Badge, Card, Figure } from "../common/parts.tsx";
import { useResource } from "../common/resource.ts";
import { Empty, Failure, Loaded } from "../common/states.tsx";
import { useOperator } from "./context.ts";
import { useModeration } from "./moderation.tsx";
import { type Column, Table, usePaging } from "./table.tsx";

export function PlayerRecord({ mode: { name: mode, decimals }, player }: { mode: Mode; player: string }): VNode {
  const { api } = useOperator();
  const { cursor, buttons } = usePaging();
  const page = useResource(() => api.scorePage(mode, player, cursor), [api, mode, player, cursor]);
  const standings = useResource(() => api.standings(player, { mode }), [api, mode, player]);
  const { ban, lift, voidScore, erase } = useModeration(mode, () => {
    page.reload();
    standings.reload();
  });
  const isBanned = page.value?.banned;

  const columns: Column<RememberedScore>[] = [
    {
      title: "Match",
      cell: ({ match_id, tiebreakers, segments, metadata }) => (
        <>
          <code>
            <bdi>{match_id}</bdi>
          </code>
          <small>
            <bdi>{formatFields(tiebreakers, segments, metadata)}</bdi>
          </small>
        </>
      ),
    },
    {
      title: "Score",
      isNumeric: true,
      cell: ({ score, voided }) =>
        voided ? <s>{formatNumber(score, decimals)}</s> : <strong>{formatNumber(score, decimals)}</strong>,
    },
    { title: "Ended", cell: ({ ended_at }) => <time title={ended_at}>{formatTime(ended_at)}</time> },
    {
      title: "Sent by",
      cell: ({ key_id, imported }) => (
        <>
          <code class="whole">{key_id}</code>
          {imported && <small>imported</small>}
        </>
      ),
    },
    {
      title: "",
      cell: ({ match_id, voided }) =>
        voided ? (
          <Badge>Voided</Badge>
        ) : (
          <button type="button" class="quiet danger" onClick={() => voidScore(player, match_id)}>
            Void
          </button>
        ),
    },
  ];

  return (
    <>
      <section class="card stack" aria-label="Player">
        <header class="spread">
          <h2 class="player-id">
            <bdi>{player}</bdi> {isBanned && <Badge tone="bad">Banned</Badge>}
          </h2>
          {page.value && (
            <div class="cluster">
              <button type="button" onClick={() => (isBanned ? lift : ban)(player)}>
                {isBanned ? "Lift ban" : "Ban"}
              </button>
              <button type="button" class="danger" onClick={() => erase(player)}>
                Erase
              </button>
            </div>
          )}
        </header>
        <Failure error={standings.error} onRetry={standings.reload} />
        {standings.value?.length === 0 && <p class="muted">On no open board of {mode}.</p>}
        {standings.value && standings.value.length > 0 && (
          <dl class="figures standings">
            {standings.value.map(({ window, segment, score }) => {
              const board = segment ? `${window} · ${segment}` : window;
              return (
                <Figure key={board} label={board}>
                  {formatNumber(score, decimals)}
                </Figure>
              );
            })}
          </dl>
        )}
      </section>
      <Card title="Scores" note="Newest first, as far back as the mode remembers.">
        <Loaded resource={page}>
          {({ scores, next_cursor }) => (
            <>
              {scores.length > 0 ? (
                <Table label="Scores" rows={scores} columns={columns} keyOf={(score) => score.match_id} />
              ) : (
                <Empty title="No scores">Ids are matched exactly, letter case included.</Empty>
              )}
              {buttons(next_cursor)}
            </>
          )}
        </Loaded>
      </Card>
    </>
  );
}
