import type { VNode } from "preact";
import { useEffect } from "preact/hooks";
import type { Job } from "../../client/index.ts";
import { capitalise, formatFields, formatTime, SECOND } from "../common/format.ts";
import { Badge } from "../common/parts.tsx";
import { useResource } from "../common/resource.ts";
import { Empty, Loaded } from "../common/states.tsx";
import { useOperator } from "./context.ts";
import { Heading } from "./heading.tsx";
import { type Column, Table } from "./table.tsx";

const REFRESH_MS = 2 * SECOND;

export function Jobs(): VNode {
  return (
    <>
      <Heading title="Jobs" note="Long work, newest first. A job goes on if you leave, and across restarts." />
      <div class="card stack">
        <JobList />
      </div>
    </>
  );
}

interface JobListProps {
  mode?: string;
  most?: number;
  /** The id of a job that was just started, to show without waiting for the next refresh. */
  started?: string;
}

export function JobList({ mode, most, started }: JobListProps): VNode {
  const { api } = useOperator();
  const load = async (): Promise<Job[]> =>
    (await api.admin.jobs()).filter((job) => !mode || job.mode === mode).slice(0, most);
  const jobs = useResource(load, [api, mode, most], REFRESH_MS);
  useEffect(() => {
    if (started) jobs.reload();
  }, [started]);
  return (
    <Loaded resource={jobs}>
      {(rows) =>
        rows.length > 0 ? (
          <Table label="Jobs" rows={rows} columns={COLUMNS} keyOf={(job) => job.job_id} />
        ) : (
          <Empty title="No jobs yet">Verifying, rebuilding, closing and erasing show their progress here.</Empty>
        )
      }
    </Loaded>
  );
}

const COLUMNS: Column<Job>[] = [
  {
    title: "Job",
    cell: ({ kind, mode, window }) => (
      <>
        <strong>{capitalise(kind.replaceAll("_", " "))}</strong>
        <small>{[mode, window].filter(Boolean).join(" · ")}</small>
      </>
    ),
  },
  { title: "State", cell: (job) => <JobState job={job} /> },
  { title: "Outcome", cell: outcomeOf },
  { title: "Started", cell: ({ created_at }) => <time>{formatTime(created_at)}</time> },
];

function JobState({ job: { state, done, total, step, result } }: { job: Job }): VNode {
  if (state === "failed") return <Badge tone="bad">Failed</Badge>;
  if (state === "done")
    return result?.differences ? <Badge tone="warn">Differs</Badge> : <Badge tone="good">Done</Badge>;
  return (
    <>
      <progress aria-label="Progress" value={done} max={total} />
      <small>
        {Math.floor((done / total) * 100)}%{step && ` · ${step}`}
      </small>
    </>
  );
}

function outcomeOf({ state, error, result = {} }: Job): VNode {
  if (error) return <span class="error">{state === "running" ? `Will try again: ${error}` : error}</span>;
  // A replay's preview is a list of entries, too long for a cell.
  const figures = Object.entries(result).filter(([, value]) => typeof value !== "object");
  return <span class="muted">{formatFields(Object.fromEntries(figures))}</span>;
}
