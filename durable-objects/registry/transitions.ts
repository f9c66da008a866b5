// Every way in which a mode's record changes. Each returns the fields to replace, and can be repeated.
import { DAY, HOUR, JOB } from "../../shared/limits.ts";
import { checkSameRules, mergeSettings, rulesFrom } from "../../shared/mode-changes.ts";
import { activeRules, type Deployment, type Mode } from "../../shared/mode.ts";
import { Problem } from "../../shared/problem.ts";
import type { ModeChanges, ReplayBody } from "../../shared/schemas/mode.ts";
import { closesAt, heldUntil, windowState } from "../../shared/window-state.ts";
import { windowByKey } from "../../shared/windows.ts";

export type Transition = Partial<Mode>;

/** A replay has fixed where earlier scores go by these. */
const CALENDAR_FIELDS = ["windows", "seasons", "segments", "late_hours"] as const;

/** A window stays clear of the horizon this long after it is due, in case its first change is still on its way. */
const HORIZON_MARGIN_MS = 7 * DAY;

export function newMode(
  { epoch, partitions }: Deployment,
  id: string,
  name: string,
  changes: ModeChanges,
  now: number,
): Mode {
  const settings = mergeSettings(undefined, changes, now);
  const windows = { closing: [], closed: [], horizon: null, held: [] };
  return {
    epoch,
    partitions,
    id,
    name,
    version: 1,
    settings,
    rulesets: [rulesFrom(1, settings)],
    activeRules: 1,
    ...windows,
  };
}

export function changeSettings(mode: Mode, changes: ModeChanges, now: number): Transition {
  const settings = mergeSettings(mode, changes, now);
  checkSameRules(mode, settings);
  const moved = CALENDAR_FIELDS.find(
    (field) => JSON.stringify(settings[field]) !== JSON.stringify(mode.settings[field]),
  );
  if (moved && mode.nextRules !== undefined)
    throw new Problem(409, "job_conflict", `${moved} cannot change while a replay runs`);
  return { settings };
}

export function beginReplay(
  mode: Mode,
  { rescore, dry_run: _dryRun, ...changes }: ReplayBody,
  now: number,
): Transition {
  if (mode.nextRules !== undefined) return {};
  const settings = mergeSettings(mode, changes, now);
  const { windows, seasons, segments, late_hours } = settings;
  const rules = {
    ...rulesFrom(mode.version + 1, settings),
    rescore: rescore ?? activeRules(mode).rescore,
    replayed: { windows, seasons, segments, late_hours, at: now },
  };
  return { rulesets: [...mode.rulesets, rules], nextRules: rules.id };
}

/** The seasons are those that were checked when the replay began: by now they might be refused. */
export function swapRules(mode: Mode, { rescore: _rescore, dry_run: _dryRun, ...changes }: ReplayBody): Transition {
  const next = mode.rulesets.find((rules) => rules.id === mode.nextRules);
  if (!next) return {};
  return {
    settings: { ...mode.settings, ...changes, seasons: next.replayed!.seasons },
    activeRules: next.id,
    nextRules: undefined,
  };
}

export function abandonReplay(mode: Mode): Transition {
  return { rulesets: mode.rulesets.filter((rules) => rules.id !== mode.nextRules), nextRules: undefined };
}

/** With `onlyIfDue`, a window that has been extended or held since it was found due is left open. */
export function fence(mode: Mode, window: string, onlyIfDue: boolean, now: number): Transition {
  if (windowState(mode, window) !== "open" || (onlyIfDue && closesAt(mode, window) > now)) return {};
  return { closing: [...mode.closing, window], held: mode.held.filter(([key]) => key !== window) };
}

/** `withBoards` are the windows that have objects. The horizon stops short of any that is still open. */
export function finishClosing(mode: Mode, window: string, withBoards: string[], now: number): Transition {
  if (!mode.closing.includes(window)) return {};
  const endOf = (key: string): number => windowByKey(mode.settings, key)?.end ?? Infinity;
  const open = withBoards.filter((key) => windowState(mode, key) === "open" && heldUntil(mode, key) === undefined);
  const reach = Math.min(
    now - mode.settings.late_hours * HOUR - HORIZON_MARGIN_MS,
    ...open.map((key) => endOf(key) - 1),
  );
  const horizon = Math.max(mode.horizon ?? reach, reach);
  // A replay into another time zone can move a window's end by a day or so, and must not reopen it.
  const closed = [...mode.closed, window].filter((key) => endOf(key) + 2 * DAY > horizon);
  return { closing: mode.closing.filter((key) => key !== window), closed, horizon };
}

/** Keeps windows that have no final standings open for an import, whose next request may be a while. */
export function hold(mode: Mode, windows: string[], now: number): Transition {
  // Renewing on every request would make a version of the mode for each.
  const ending = windows.filter(
    (key) => windowState(mode, key) !== "open" || closesAt(mode, key) < now + JOB.importHoldMs,
  );
  if (ending.length === 0) return {};
  const renewed = ending.map((key): [string, number] => [key, now + 2 * JOB.importHoldMs]);
  return {
    held: [...mode.held.filter(([key]) => !ending.includes(key)), ...renewed],
    closed: mode.closed.filter((key) => !ending.includes(key)),
  };
}

/** A mode as R2 has it, made part of a new deployment. A replay that was under way is dropped. */
export function restoredMode(saved: Mode, { epoch, partitions }: Deployment): Mode {
  return { ...saved, ...abandonReplay(saved), epoch, partitions, version: saved.version + 1, restoring: true };
}
