// Finds the timeline of one of a mode's schedules.
import { LRUCache } from "lru-cache";
import { ensure } from "../collections.ts";
import type { Calendar, Definition } from "../rules/calendar.ts";
import { Timeline } from "./timeline.ts";

/** By what they are made from, so that a new version of a mode finds the answers that the last one got. */
const timelines = new LRUCache<string, Timeline>({ max: 512 });

interface Known extends Pick<Calendar, "past" | "league"> {
  byNameAndZone: Map<string, Timeline>;
}

/** Spares each score the work of naming a timeline. */
const known = new WeakMap<object, Known>();

/** Oldest first. None if the mode has never had the schedule. */
export function definitionsOf({ schedules = [], past, league }: Calendar, name: string): Definition[] {
  const rounds = league?.rounds === name || undefined;
  const current = schedules.map((one) => ({ name: one.name, cron: one.cron, duration: one.duration, rounds }));
  return [...(past?.schedules ?? []), ...current].filter((one) => one.name === name);
}

export function timelineOf(calendar: Calendar, name: string, zone = calendar.time_zone): Timeline | undefined {
  const { schedules, past, league } = calendar;
  if (!schedules) return undefined;
  let mine = known.get(schedules);
  if (!mine || mine.past !== past || mine.league !== league)
    known.set(schedules, (mine = { past, league, byNameAndZone: new Map() }));
  const slot = `${name} ${zone}`;
  let timeline = mine.byNameAndZone.get(slot);
  if (timeline) return timeline;
  const definitions = definitionsOf(calendar, name);
  if (definitions.length === 0) return undefined;
  timeline = ensure<string, Timeline>(
    timelines,
    JSON.stringify([definitions, zone]),
    () => new Timeline(definitions, zone),
  );
  mine.byNameAndZone.set(slot, timeline);
  return timeline;
}
