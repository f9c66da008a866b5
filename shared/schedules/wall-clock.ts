// A "wall" time is what a zone's clocks show, as the milliseconds at which UTC's show the same. Crons are read in wall
// time, which has no gaps or repeats, and only this file knows what happens when the clocks change.

function zoned(time: number, zone: string): Temporal.ZonedDateTime {
  return Temporal.Instant.fromEpochMilliseconds(time).toZonedDateTimeISO(zone);
}

export function wallAt(time: number, zone: string): number {
  return time + Math.round(zoned(time, zone).offsetNanoseconds / 1e6);
}

/** The first moment at which the clocks show `wall` or later: the first of a repeated time, or the end of a gap. */
export function timeOf(wall: number, zone: string): number {
  const earlier = zoned(wall, "UTC").toPlainDateTime().toZonedDateTime(zone, { disambiguation: "earlier" });
  const isSkipped = wallAt(earlier.epochMilliseconds, zone) !== wall;
  return ((isSkipped && earlier.getTimeZoneTransition("next")) || earlier).epochMilliseconds;
}

/** The latest that the clocks have shown by `time`. While they repeat an hour, that is the hour's end. */
export function wallReached(time: number, zone: string): number {
  const wall = wallAt(time, zone);
  const first = timeOf(wall, zone);
  const setBack = first < time && zoned(first, zone).getTimeZoneTransition("next");
  return setBack ? wallAt(setBack.epochMilliseconds - 1, zone) : wall;
}

/** Days and longer units are calendar ones, and hours and shorter ones are exact. */
export function timeAfter(time: number, duration: Temporal.Duration, zone: string): number {
  return zoned(time, zone).add(duration).epochMilliseconds;
}
