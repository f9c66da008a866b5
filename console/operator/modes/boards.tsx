// One board of a mode: its shards, its top, and the jobs that act on it.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { BoardName, Entry, ModeWithWindows, StartedJob } from "../../../client/index.ts";
import { useAction } from "../../common/action.ts";
import { formatNumber, formatTime, nameOf, SECOND } from "../../common/format.ts";
import { Card, Figure } from "../../common/parts.tsx";
import { useResource } from "../../common/resource.ts";
import { Empty, Failure, Loaded } from "../../common/states.tsx";
import { useOperator } from "../context.ts";
import { Field } from "../fields.tsx";
import { JobList } from "../jobs.tsx";
import { linkTo } from "../location.ts";
import { type Column, Table } from "../table.tsx";
import { ShardChart } from "./shards.tsx";

const REFRESH_MS = 3 * SECOND;
const LIST_REFRESH_MS = 15 * SECOND;
const TOP_ROWS = 10;

export function Boards({ mode }: { mode: ModeWithWindows }): VNode {
  const { api } = useOperator();
  const boards = useResource(() => api.admin.boards(mode.name), [api, mode.name], LIST_REFRESH_MS);
  return <Loaded resource={boards}>{(names) => <ChosenBoard mode={mode} names={names} />}</Loaded>;
}

function ChosenBoard({ mode, names }: { mode: ModeWithWindows; names: BoardName[] }): VNode {
  const listed = names
    .map(({ window }) => window)
    .toSorted()
    .toReversed();
  const windows = [...new Set([...[...mode.current, ...mode.seasons].map(({ key }) => key), ...listed])];
  const segments = [...new Set(names.flatMap(({ segment }) => segment ?? []))].toSorted();
  const [window, setWindow] = useState(windows[0]);
  const [segment, setSegment] = useState<string>();
  if (!window)
    return (
      <div class="card">
        <Empty title="No boards">Give this mode a window or a season in its settings.</Empty>
      </div>
    );
  const pickers = (
    <div class="cluster">
      <Field label="Window">
        <select value={window} onChange={(event) => setWindow(event.currentTarget.value)}>
          {windows.map((key) => (
            <option key={key} value={key}>
              {key}
            </option>
          ))}
        </select>
      </Field>
      {segments.length > 0 && (
        <Field label="Segment">
          <select value={segment ?? ""} onChange={(event) => setSegment(event.currentTarget.value || undefined)}>
            <option value="">Everyone</option>
            {segments.map((name) => (
              <option key={name} value={name}>
                {name}
              </option>
            ))}
          </select>
        </Field>
      )}
    </div>
  );
  return <BoardDetail mode={mode} window={window} segment={segment} pickers={pickers} />;
}

interface BoardProps {
  mode: ModeWithWindows;
  window: string;
  segment: string | undefined;
}

function BoardDetail({ mode, window, segment, pickers }: BoardProps & { pickers: VNode }): VNode {
  const { api } = useOperator();
  const [started, setStarted] = useState<string>();
  const board = api.board(mode.name, window, segment);
  const inputs = [api, mode.name, window, segment];
  const shape = useResource(() => Promise.all([board.summary(), board.histogram()]), inputs, REFRESH_MS);
  const top = useResource(() => board.top({ limit: TOP_ROWS }), inputs, REFRESH_MS);
  const columns: Column<Entry>[] = [
    {
      title: "Player",
      cell: ({ rank, player_id, name }) => (
        <span class="ranked">
          <span class="muted">{rank}</span>
          {player_id ? (
            <a href={linkTo("players", { mode: mode.name, player: player_id })}>
              <bdi>{nameOf({ name, player_id })}</bdi>
            </a>
          ) : (
            nameOf({ name, player_id })
          )}
        </span>
      ),
    },
    {
      title: "Id",
      cell: ({ player_id }) => (
        <code>
          <bdi>{player_id}</bdi>
        </code>
      ),
    },
    { title: "Achieved", cell: ({ achieved_at }) => <time>{formatTime(achieved_at)}</time> },
    { title: "Score", isNumeric: true, cell: ({ score }) => <strong>{formatNumber(score, mode.decimals)}</strong> },
  ];

  return (
    <>
      <section class="card stack" aria-label="Board">
        <div class="spread toolbar">
          {pickers}
          {shape.value?.[0].state === "open" && (
            <BoardJobs mode={mode} window={window} segment={segment} onStarted={setStarted} />
          )}
        </div>
        <Loaded resource={shape}>
          {([{ state, revision, total, ends_at, shards = [] }, { buckets }]) => (
            <>
              <dl class="figures">
                <Figure label="State">{state === "open" ? "Open" : "Closed"}</Figure>
                <Figure label="Entries">{formatNumber(total)}</Figure>
                {state === "open" ? (
                  <Figure label="Shards">{shards.length}</Figure>
                ) : (
                  <Figure label="Revision">{revision}</Figure>
                )}
                {ends_at && <Figure label="End">{formatTime(ends_at)}</Figure>}
              </dl>
              {shards.length > 0 && buckets.length > 0 && <ShardChart mode={mode} shards={shards} buckets={buckets} />}
            </>
          )}
        </Loaded>
      </section>
      <Card title="Jobs">
        <JobList mode={mode.name} most={5} started={started} />
      </Card>
      <Card title={`Top ${TOP_ROWS}`}>
        <Loaded resource={top}>
          {({ entries }) =>
            entries.length > 0 ? (
              <Table label="Top" rows={entries} columns={columns} keyOf={(entry, index) => entry.player_id ?? index} />
            ) : (
              <Empty title="No scores on this board" />
            )
          }
        </Loaded>
      </Card>
    </>
  );
}

function BoardJobs({
  mode: { name },
  window,
  segment,
  onStarted,
}: BoardProps & { onStarted: (jobId: string) => void }): VNode {
  const { api, ask, notify } = useOperator();
  const verifying = useAction();
  const start = async (job: Promise<StartedJob>): Promise<void> => {
    onStarted((await job).job_id);
    notify("Job started.");
  };
  const verify = (): void => verifying.run(() => start(api.admin.verify(name, window, segment)));
  const rebuild = (): void =>
    ask({
      title: "Rebuild this board?",
      consequence: `${segment ? `${window} (${segment})` : window} is built again from the ledgers and swapped in. It can be read meanwhile.`,
      verb: "Rebuild board",
      act: () => start(api.admin.rebuild(name, window, segment)),
    });
  const close = (): void =>
    ask({
      title: "Close this window now?",
      consequence:
        "It takes no more scores, in any segment, and its final standings are written. It cannot be opened again.",
      typed: window,
      verb: "Close window",
      act: () => start(api.admin.close(name, window)),
    });
  return (
    <div class="cluster">
      <Failure error={verifying.error} />
      <button type="button" aria-disabled={verifying.isBusy} onClick={verify}>
        Verify
      </button>
      <button type="button" onClick={rebuild}>
        Rebuild
      </button>
      <button type="button" class="danger" onClick={close}>
        Close window
      </button>
    </div>
  );
}
