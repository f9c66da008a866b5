import type { VNode } from "preact";
import type { Ban, Mode } from "../../client/index.ts";
import { textOf } from "../common/action.ts";
import { formatTime } from "../common/format.ts";
import { Card } from "../common/parts.tsx";
import { useResource } from "../common/resource.ts";
import { Empty, Loaded } from "../common/states.tsx";
import { useOperator } from "./context.ts";
import { Field } from "./fields.tsx";
import { Heading } from "./heading.tsx";
import { goTo, linkTo, type Place } from "./location.ts";
import { useModeration } from "./moderation.tsx";
import { PlayerRecord } from "./player-record.tsx";
import { type Column, Table, usePaging } from "./table.tsx";

export function Players({ mode: name, player }: Omit<Place, "screen">): VNode {
  const { api } = useOperator();
  const modes = useResource(() => api.admin.modes(), [api]);
  const view = (all: Mode[]): VNode => {
    if (all.length === 0)
      return (
        <div class="card">
          <Empty title="No players yet">Players appear once a mode has scores.</Empty>
        </div>
      );
    const mode = name ? all.find((one) => one.name === name) : all[0];
    return (
      <>
        <Lookup key={player} modes={all} mode={mode} player={player} />
        {!mode && (
          <div class="card">
            <Empty title="No such mode">There is no mode named {name}.</Empty>
          </div>
        )}
        {mode &&
          (player ? (
            <PlayerRecord key={`${mode.name} ${player}`} mode={mode} player={player} />
          ) : (
            <Bans key={mode.name} mode={mode.name} />
          ))}
      </>
    );
  };
  return (
    <>
      <Heading title="Players" note="Look up a player's scores, and void, ban or erase." />
      <Loaded resource={modes}>{view}</Loaded>
    </>
  );
}

function Lookup({ modes, mode, player }: { modes: Mode[]; mode: Mode | undefined; player: string | undefined }): VNode {
  const lookUp = (event: SubmitEvent): void => {
    event.preventDefault();
    const fields = new FormData(event.target as HTMLFormElement);
    goTo("players", { mode: textOf(fields, "mode"), player: textOf(fields, "player") });
  };
  return (
    <form class="card lookup" role="search" onSubmit={lookUp}>
      <Field label="Mode">
        <select
          name="mode"
          required
          value={mode?.name ?? ""}
          onChange={(event) => goTo("players", { mode: event.currentTarget.value, player })}
        >
          {modes.map(({ name }) => (
            <option key={name} value={name}>
              {name}
            </option>
          ))}
        </select>
      </Field>
      <Field label="Player id">
        <input name="player" defaultValue={player} autocomplete="off" autocapitalize="off" spellcheck={false} />
      </Field>
      <button class="primary">Look up</button>
    </form>
  );
}

function Bans({ mode }: { mode: string }): VNode {
  const { api } = useOperator();
  const { cursor, buttons } = usePaging();
  const page = useResource(() => api.banPage(mode, cursor), [api, mode, cursor]);
  const { lift } = useModeration(mode, page.reload);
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
      <Loaded resource={page}>
        {({ bans, next_cursor }) => (
          <>
            {bans.length > 0 ? (
              <Table label="Bans" rows={bans} columns={columns} keyOf={(ban) => ban.player_id} />
            ) : (
              <Empty title="Nobody is banned" />
            )}
            {buttons(next_cursor)}
          </>
        )}
      </Loaded>
    </Card>
  );
}
