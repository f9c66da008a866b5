import { z } from "zod";
import { MODE, REQUEST } from "../limits.ts";
import { isoTime, periodOf } from "../windows.ts";
import { distinct, FieldName, list, Milliseconds, Name, plainText } from "./fields.ts";

const Order = z.enum(["desc", "asc"]);

function isTimeZone(name: string): boolean {
  try {
    // An offset or a time is accepted here too, but is not a name.
    return /^[A-Za-z]/.test(name) && Temporal.Now.zonedDateTimeISO(name).timeZoneId !== "";
  } catch {
    return false;
  }
}

const Season = z
  .strictObject({
    key: Name.refine((key) => key !== "all-time" && !periodOf(key), "that key belongs to a calendar window"),
    starts_at: Milliseconds.transform(isoTime),
    ends_at: Milliseconds.transform(isoTime),
  })
  .refine((season) => season.starts_at < season.ends_at, "ends_at must be after starts_at");

const Tier = z.strictObject({
  name: plainText(64),
  top: z.int().min(1).optional(),
  top_percent: z.number().gt(0).max(100).optional(),
  score: z.number().optional(),
});

const Tiebreaker = z.strictObject({ name: FieldName, order: Order.default("desc") });

export const ModeSettingsSchema = z.strictObject({
  order: Order,
  operator: z.enum(["best", "latest", "sum"]),
  decimals: z.int().min(0).max(MODE.decimals),
  tiebreakers: list(Tiebreaker, MODE.tiebreakers).refine(...distinct(({ name }: { name: string }) => name)),
  time_zone: z.string().max(64).refine(isTimeZone, "it must be an IANA name, such as Europe/Paris"),
  ties: z.enum(["earliest", "shared"]),
  windows: list(z.enum(["daily", "weekly", "monthly", "all-time"]), 4).refine(...distinct(String)),
  seasons: list(Season, MODE.seasons).refine(...distinct(({ key }: { key: string }) => key)),
  segments: list(FieldName, MODE.segments).refine(...distinct(String)),
  visibility: z.enum(["private", "public"]),
  client_scores: z.boolean(),
  min_score: z.number().nullable(),
  max_score: z.number().nullable(),
  max_scores_per_minute: z.int().min(1).max(MODE.scoresPerMinute),
  late_hours: z.number().min(0).max(MODE.lateHours),
  history_days: z.int().min(1).max(MODE.historyDays),
  tiers: list(Tier, MODE.tiers).refine(...distinct(({ name }: { name: string }) => name)),
  max_shard_entries: z.int().min(MODE.minShardEntries).max(MODE.maxShardEntries),
});

export const ModeChanges = ModeSettingsSchema.partial();
export type ModeChanges = z.output<typeof ModeChanges>;

const Rescore = z
  .strictObject({ from: Milliseconds, to: Milliseconds, multiply: z.number().default(1), add: z.number().default(0) })
  .refine(({ from, to }) => from < to, "to must be after from");

export const ReplayBody = ModeChanges.extend({
  rescore: list(Rescore, REQUEST.rescoreRanges)
    .refine((ranges) => ranges.every((a) => ranges.every((b) => a === b || a.to <= b.from || b.to <= a.from)), {
      error: "its ranges must not overlap",
    })
    .optional(),
  dry_run: z.boolean().optional(),
});
export type ReplayBody = z.output<typeof ReplayBody>;
