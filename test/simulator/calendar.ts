// Which windows hold a score, by arithmetic on UTC. Only zones and schedules with no changes of the clock are used.

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** Hours ahead of UTC. */
export const ZONES = { "Pacific/Kiritimati": 14, "Asia/Kolkata": 5.5, UTC: 0, "Pacific/Pago_Pago": -11 };

/** Each starts `offset` past a multiple of `every`, and `lasts` so long. All have an edge at midnight. */
export const SCHEDULES = {
  hour: { cron: "0 * * * *", every: HOUR, offset: 0, lasts: HOUR },
  last2: { cron: "0 0 * * *", duration: "P2D", every: DAY, offset: 0, lasts: 2 * DAY },
  eve: { cron: "30 23 * * *", duration: "PT30M", every: DAY, offset: DAY - 30 * MINUTE, lasts: 30 * MINUTE },
  cup: { cron: "0 0 * * *", duration: "PT2H", every: DAY, offset: 0, lasts: 2 * HOUR },
};

export const iso = (time) => new Date(time).toISOString();

function ofKind(kind, time, zone) {
  if (kind === "all-time") return { key: kind, kind, start: -Infinity, end: Infinity };
  const isLocal = kind === "local-daily";
  const local = isLocal ? time + ZONES[zone] * HOUR : time;
  const midnight = local - (local % DAY);
  const [early, late] = isLocal ? [14 * HOUR, 12 * HOUR] : [0, 0];
  return { key: `${kind}-${iso(midnight).slice(0, 10)}`, kind, start: midnight - early, end: midnight + DAY + late };
}

function ofSchedule({ name, max_attempts }, time) {
  const { every, offset, lasts } = SCHEDULES[name];
  const spans = [];
  for (let start = time - ((time - offset) % every); time < start + lasts; start -= every) {
    const key = `${name}-${iso(start).slice(0, 16).replace(":", "")}`;
    spans.push({ key, kind: name, start, end: start + lasts, attempts: max_attempts });
  }
  return spans;
}

export function ofSeason({ key, starts_at, ends_at, max_attempts }) {
  return { key, kind: "seasons", start: Date.parse(starts_at), end: Date.parse(ends_at), attempts: max_attempts };
}

/** The windows of a score that ends at `time`, from a player in `zone`. */
export function spansAt({ windows, seasons, schedules = [] }, time, zone = "UTC") {
  return [
    ...windows.map((kind) => ofKind(kind, time, zone)),
    ...seasons.map(ofSeason).filter(({ start, end }) => start <= time && time < end),
    ...schedules.flatMap((schedule) => ofSchedule(schedule, time)),
  ];
}
