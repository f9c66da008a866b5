import type { VNode } from "preact";
import type { BoardSummary } from "../../client/index.ts";
import { formatDuration, formatTime } from "../common/format.ts";
import { Figure } from "../common/parts.tsx";
import { useServerNow } from "../common/clock.ts";

/** `isCalendar` is whether the window is a day, week or month, which the next follows at once. */
export function Countdown({ summary, isCalendar }: { summary: BoardSummary; isCalendar: boolean }): VNode | null {
  const now = useServerNow();
  const { starts_at, ends_at, state } = summary;
  if (!starts_at || !ends_at) return null;
  const until = (label: string, time: string): VNode => (
    <Figure label={label}>
      <time dateTime={time} title={formatTime(time)}>
        {formatDuration(Date.parse(time) - now)}
      </time>
    </Figure>
  );
  if (Date.parse(ends_at) <= now) {
    return <Figure label="Ended">{new Date(ends_at).toLocaleDateString(undefined, { dateStyle: "medium" })}</Figure>;
  }
  if (state === "closed") return null;
  return Date.parse(starts_at) > now
    ? until("Starts in", starts_at)
    : until(isCalendar ? "Resets in" : "Ends in", ends_at);
}
