// Adds competitions to a plan. Each seed has only a few features, so that each is also met nearly alone.
import { HOUR, iso, SCHEDULES } from "./calendar.ts";

/** One begins as another does, two differ only in case, and the rest hold what a path, a key or a label might use. */
const LEVELS = ["a", "a/b", "A", "&", "+x:1", '%2F#"é'];
const TEAMS = ["red", "red/2", "Red", "^b:1", "\u{1f3c6} %"];
const SEGMENT_VALUES = ["côte d'ivoire", "côte", "a:b/#%", "+&"];
const DIVISIONS = ["bronze", "silver: 1", "gold/é"];

function addLevels(mode, { random, weights }) {
  mode.settings.levels = true;
  mode.levels = random.some(LEVELS, random.between(2, 3));
  // Levels multiply the boards.
  mode.settings.segments = mode.settings.segments.slice(0, 1);
  mode.segmentValues = mode.segmentValues.slice(0, 2);
  if (random.chance(0.5)) weights.emptyLevel = 3;
}

function addFollows(mode, { random }) {
  if (mode.settings.segments.length === 0) mode.settings.segments = ["region"];
  mode.settings.segment_rules = { region: { follows_player: true } };
  mode.segmentValues = random.some(SEGMENT_VALUES, random.between(2, 3));
}

function addDenseTies({ settings }) {
  settings.ties = "dense";
}

function addSchedule({ settings }, { random }) {
  const name = random.pick(Object.keys(SCHEDULES));
  const { cron, duration } = SCHEDULES[name];
  settings.schedules = [{ name, cron, duration }];
  settings.windows = settings.windows.slice(-1);
}

function addLocalDays({ settings }) {
  settings.windows = ["local-daily"];
}

function addAttempts({ settings }, { random, start }) {
  if (!settings.schedules && settings.seasons.length === 0)
    settings.seasons = [{ key: "cup-1", starts_at: iso(start - HOUR), ends_at: iso(start + HOUR) }];
  for (const limited of [...settings.seasons, ...(settings.schedules ?? [])])
    limited.max_attempts = random.between(1, 3);
}

/** Rounds of a few seconds each, the first of which began long ago and the last of which goes on. */
function shortRounds(random, start) {
  const edges = [start - HOUR, start + random.between(3, 8) * 1000];
  for (let more = random.between(1, 3); more > 0; more--) edges.push(edges.at(-1) + random.between(5, 12) * 1000);
  edges.push(start + random.pick([1, 500]) * HOUR);
  return edges.slice(1).map((end, i) => ({ key: `r${i + 1}`, starts_at: iso(edges[i]), ends_at: iso(end) }));
}

function addLeague({ settings }, plan) {
  const { random, start, weights } = plan;
  const rounds = random.pick(["seasons", "seasons", "seasons", "daily", "hour"]);
  settings.windows = rounds === "daily" ? [rounds] : random.pick([[], [], ["all-time"]]);
  settings.seasons = rounds === "seasons" ? shortRounds(random, start) : [];
  settings.schedules = rounds === "hour" ? [{ name: rounds, cron: SCHEDULES.hour.cron }] : [];
  const size = random.between(2, 4);
  const divisions = DIVISIONS.slice(0, random.between(2, 3)).map((name, i, all) => ({
    name,
    promote: i === all.length - 1 ? 0 : random.between(1, size - 1),
    demote: i === 0 ? 0 : 1,
  }));
  const late_minutes = random.pick([0, 0, 1 / 16, 600]);
  settings.league = { rounds, size, late_minutes, demote_idle: random.chance(0.4), divisions };
  // As with the real limits, a group fits one chunk.
  plan.limits.ARCHIVE.chunkBytes = Math.max(plan.limits.ARCHIVE.chunkBytes, 200 * size);
  Object.assign(weights, { readGroup: 5, setDivision: random.pick([0, 3]), close: late_minutes > 1 ? 4 : 0 });
  Object.assign(plan, { actions: random.between(20, 32), pauseMs: 2000, calm: random.chance(0.2) });
}

function addTeams(mode, { random, weights, limits, faultRates }) {
  const { settings } = mode;
  settings.teams = { count: random.pick(settings.order === "asc" ? [1, 2, 3] : [null, null, 1, 2, 3]) };
  // So that a team outgrows a shard.
  settings.max_shard_entries = Math.min(settings.max_shard_entries, 4);
  mode.teams = random.some(TEAMS, random.between(2, 4));
  // A batch that had no calls left for its teams' totals would never get through.
  limits.CONSUMER.calls = Math.max(limits.CONSUMER.calls, 100);
  // Two totals cross only if one is slow, and any message that comes again mends that.
  if (random.chance(0.4)) Object.assign(faultRates, { handover_delayed: 0.6, message_repeated: 0, message_lost: 0 });
  weights.nameTeam = random.pick([0, 2]);
  if (random.chance(0.4)) weights.close = 3;
}

function addRewards({ settings }, plan) {
  const { random, weights } = plan;
  const { windows, seasons, schedules = [], league } = settings;
  const names = [...windows, ...seasons.map(({ key }) => key), ...schedules.map(({ name }) => name)];
  const isRound = (name) => league && (name === league.rounds || /^r\d$/.test(name));
  const rows = names.flatMap((window) => [
    ...(isRound(window) ? [{ window, top: 1, division: random.pick(league.divisions).name }] : []),
    { window, top: random.between(1, 2) },
    { window, top_percent: random.pick([50, 75, 100]), top: random.pick([4, undefined]) },
  ]);
  settings.rewards = rows.map((row, i) => ({ ...row, reward: { row: i, edition: 0 } }));
  Object.assign(weights, { claim: 8, changeRewards: random.pick([0, 2]), closeAndClaim: 3 });
  if (random.chance(0.3)) plan.restoreInto ||= random.between(1, 3);
}

function addAttachments(mode, { weights }) {
  mode.attachments = true;
  weights.attach = 10;
}

/** In the order in which they are added: a later one may build on an earlier one's windows. */
export const FEATURES = {
  follows: addFollows,
  levels: addLevels,
  dense: addDenseTies,
  schedule: addSchedule,
  localDays: addLocalDays,
  league: addLeague,
  attempts: addAttempts,
  teams: addTeams,
  rewards: addRewards,
  attachments: addAttachments,
};
/** The features with the most steps that a fault can come between are drawn most often. */
const DRAWN = [
  ...Object.keys(FEATURES),
  "levels",
  "league",
  "league",
  "league",
  "teams",
  "teams",
  "rewards",
  "attachments",
];

/** The first mode gets all of the seed's features, and any other gets some. */
export function addCompetitions(plan, random) {
  if (plan.large || random.chance(0.5)) return { ...plan, features: [] };
  const drawn = new Set(random.some(DRAWN, random.between(1, 4)));
  if (drawn.has("league")) drawn.delete("levels");
  const features = Object.keys(FEATURES).filter((name) => drawn.has(name));
  const draft = { ...plan, random, features, modes: plan.modes.slice(0, 2) };
  for (const [i, mode] of draft.modes.entries())
    for (const name of features) if (i === 0 || random.chance(0.4)) FEATURES[name](mode, draft);
  for (const action of ["erase", "replay"]) if (random.chance(0.15)) draft.weights[action] = 2;
  if (random.chance(0.15)) draft.restoreInto ||= random.between(1, 3);
  if (draft.calm) Object.assign(draft, { faultRates: {}, outageMs: 0, restoreInto: 0 });
  return { ...draft, random: undefined };
}
