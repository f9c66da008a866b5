import type { VNode } from "preact";
import type { Ban } from "../../../client/index.ts";
import { formatTime } from "../../common/format.ts";
import { Card } from "../../common/parts.tsx";
import { Empty } from "../../common/states.tsx";
import { useOperator } from "../context.ts";
import { linkTo } from "../location.ts";
import { PagedTable, usePaged } from "../paging.tsx";
import type { Column } from "../table.tsx";
import { useModeration } from "./moderation.tsx";

export function Bans({ mode }: { mode: string }): VNode {
  const { api } = useOperator();
  const bans = usePaged((cursor) => api.banPage(mode, cursor));
  const { lift } = useModeration(mode, bans.reload);
  const columns: Column<Ban>[] = [
    {
      title: "Player",
      cell: ({ player_id }) => (
        <a href={linkTo("players", { mode, player: player_id })}>
          <bdi>{player_id}</bdi>
        </a>
      ),
    },
    { title: "Reason", cell: ({ reason }) => <bdi>{reason ?? "–"}</bdi> },
    { title: "Banned", cell: ({ banned_at }) => <time>{formatTime(banned_at)}</time> },
    {
      title: "",
      cell: ({ player_id }) => (
        <button type="button" class="quiet" onClick={() => lift(player_id)}>
          Lift ban
        </button>
      ),
    },
  ];
  return (
    <Card title={`Banned from ${mode}`}>
      <PagedTable
        label="Bans"
        paged={bans}
        columns={columns}
        keyOf={(ban) => ban.player_id}
        empty={<Empty title="Nobody is banned" />}
      />
    </Card>
  );
}
