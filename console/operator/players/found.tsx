// The answer to a look-up. The API bans and erases any id without complaint, so an unknown one is told apart here.
import type { VNode } from "preact";
import type { Mode } from "../../../client/index.ts";
import { useResource } from "../../common/resource.ts";
import { Empty, Loaded } from "../../common/states.tsx";
import { useOperator } from "../context.ts";
import { linkTo } from "../location.ts";
import { useModeration } from "./moderation.tsx";
import { PlayerRecord } from "./record.tsx";

export function FoundPlayer({ mode, player }: { mode: Mode; player: string }): VNode {
  const { api } = useOperator();
  const found = useResource(() => api.admin.player(player), [api, player]);
  return (
    <Loaded resource={found}>
      {(profile) =>
        profile ? (
          <PlayerRecord mode={mode} profile={profile} onChange={found.reload} />
        ) : (
          <UnknownPlayer mode={mode.name} id={player} onChange={found.reload} />
        )
      }
    </Loaded>
  );
}

function UnknownPlayer({ mode, id, onChange }: { mode: string; id: string; onChange: () => void }): VNode {
  const { api } = useOperator();
  const { banUnknown, eraseUnknown } = useModeration(mode, onChange);
  const trimmed = id.trim();
  const near = useResource(async () => (trimmed && trimmed !== id ? api.admin.player(trimmed) : null), [api, id]);
  return (
    <section class="card stack unknown-player" aria-label="Player">
      <Empty title="No such player">
        No player has the id “<bdi class="exact">{id}</bdi>”. An id must match exactly, letter case and spaces included,
        and a display name is not an id.
      </Empty>
      {near.value && (
        <p>
          Did you mean{" "}
          <a href={linkTo("players", { mode, player: trimmed })}>
            <bdi>{trimmed}</bdi>
          </a>
          , with no space around it?
        </p>
      )}
      <details>
        <summary>The id is right</summary>
        <div class="cluster">
          <button type="button" onClick={() => banUnknown(id)}>
            Ban it in advance
          </button>
          <button type="button" onClick={() => eraseUnknown(id)}>
            Erase any traces
          </button>
        </div>
      </details>
    </section>
  );
}
