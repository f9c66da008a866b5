// What the boards should show, worked out from lists of scores by sorting. It shares no code with the product.

const HOUR = 3_600_000;
const DAY = 24 * HOUR;

const byBytes = (a, b) => Buffer.compare(Buffer.from(a), Buffer.from(b));
const iso = (time) => new Date(time).toISOString();

/** Negative if `a` is the better list of score and tiebreakers. */
function compareColumns(rules, a, b) {
  const orders = [rules.order, ...rules.tiebreakers.map(({ order }) => order)];
  const at = a.findIndex((value, i) => value !== b[i]);
  return at < 0 ? 0 : (a[at] - b[at]) * (orders[at] === "asc" ? 1 : -1);
}

function columnsOf(rules, { body, endedAt }) {
  const range = rules.rescore?.find(({ from, to }) => Date.parse(from) <= endedAt && endedAt < Date.parse(to));
  const score = range ? body.score * range.multiply + range.add : body.score;
  return [score, ...rules.tiebreakers.map(({ name }) => body.tiebreakers[name])];
}

function standingOf(rules, scores) {
  const newestFirst = scores
    .toSorted((a, b) => b.endedAt - a.endedAt || byBytes(b.body.match_id, a.body.match_id))
    .map((score) => ({ columns: columnsOf(rules, score), at: score.endedAt, metadata: score.body.metadata }));
  const [latest] = newestFirst;
  if (rules.operator === "latest") return latest;
  if (rules.operator === "best")
    return newestFirst.toSorted((a, b) => compareColumns(rules, a.columns, b.columns) || a.at - b.at)[0];
  return {
    columns: latest.columns.map((_, i) => newestFirst.reduce((total, { columns }) => total + columns[i], 0)),
    at: (newestFirst.find(({ columns }) => columns.some((value) => value !== 0)) ?? newestFirst.at(-1)).at,
    metadata: latest.metadata,
  };
}

/** An id from one erasure to the next. */
export class Player {
  id;
  /** The modes that they are banned from. */
  bans;
  /** Each is { mode, body, endedAt, windows, voided }. */
  scores = [];
  /** Each was given at some moment between `from` and `by`. */
  names = [{ name: null, from: 0, by: 0 }];
  /** Set by an erasure: the windows that had closed, and so keep an anonymous entry. */
  anonymousIn;

  constructor(id, bans = []) {
    this.id = id;
    this.bans = new Set(bans);
  }

  /** Every name that they may have had at some moment of the span. Of two that were given at once, either may last. */
  namesDuring(from, to) {
    const isReplaced = (name) => this.names.some((other) => other !== name && other.from >= name.by && other.by < from);
    return this.names.filter((name) => name.from <= to && !isReplaced(name)).map(({ name }) => name);
  }
}

export class Mode {
  name;
  /** As it was made. */
  settings;
  /** As the last replay left them. */
  rules;
  /** By key: `dueAt` is when it closes by itself, and `closed` holds its rules and the time by which it had closed. */
  windows = new Map();
  /** Every board of a window, by its segment. The first is the whole. */
  segments;

  constructor({ name, settings, segmentValues }) {
    this.name = name;
    this.settings = this.rules = settings;
    this.segments = [undefined, ...settings.segments.flatMap((one) => segmentValues.map((value) => `${one}:${value}`))];
  }

  windowsAt(time) {
    const { windows, seasons, late_hours } = this.settings;
    const ends = windows.map((kind) =>
      kind === "daily" ? [`daily-${iso(time).slice(0, 10)}`, time - (time % DAY) + DAY] : [kind, Infinity],
    );
    for (const { key, starts_at, ends_at } of seasons)
      if (Date.parse(starts_at) <= time && time < Date.parse(ends_at)) ends.push([key, Date.parse(ends_at)]);
    return ends.map(([key, end]) => {
      if (!this.windows.has(key))
        this.windows.set(key, { mode: this, key, dueAt: end + late_hours * HOUR, askedAt: Infinity });
      return this.windows.get(key);
    });
  }
}

/** Modes share their players, and so names and erasures. */
export class Model {
  modes;
  players = [];

  constructor(modes) {
    this.modes = modes.map((mode) => new Mode(mode));
  }

  get windows() {
    return this.modes.flatMap((mode) => [...mode.windows.values()]);
  }

  mode(name) {
    return this.modes.find((mode) => mode.name === name);
  }

  windowsAt(time) {
    return this.modes.flatMap((mode) => mode.windowsAt(time));
  }

  close(window, by) {
    window.closed ??= { rules: window.mode.rules, by };
  }

  erase(player) {
    player.anonymousIn ??= new Set(this.windows.filter(({ closed }) => closed));
  }

  /** Best first. `entry` is as the API shows it, but for the name: any of `names` is right. */
  board(window, segment) {
    const rules = window.closed?.rules ?? window.mode.rules;
    const [field, value] = segment?.split(":") ?? [];
    const counts = ({ body, windows, voided }) =>
      !voided && windows.includes(window) && (!segment || body.segments?.[field] === value);
    const rows = this.players
      .filter((player) => !player.bans.has(window.mode) && (player.anonymousIn?.has(window) ?? true))
      .filter((player) => player.scores.some(counts))
      .map((player) => ({ player, ...standingOf(rules, player.scores.filter(counts)) }))
      .sort((a, b) => compareColumns(rules, a.columns, b.columns) || a.at - b.at || byBytes(a.player.id, b.player.id));
    const span = window.closed ? [Math.min(window.dueAt, window.askedAt), window.closed.by] : [Infinity, Infinity];

    return rows.map(({ player, columns, at, metadata }, index) => {
      const tied = (other) => compareColumns(rules, other.columns, columns) === 0;
      const entry: any = {
        rank: 1 + (rules.ties === "shared" ? rows.findIndex(tied) : index),
        player_id: player.anonymousIn ? null : player.id,
        score: columns[0],
        achieved_at: iso(at),
      };
      if (columns.length > 1)
        entry.tiebreakers = Object.fromEntries(rules.tiebreakers.map(({ name }, i) => [name, columns[i + 1]]));
      if (metadata && !player.anonymousIn) entry.metadata = metadata;
      return { entry, names: player.anonymousIn ? [null] : player.namesDuring(span[0], span[1]) };
    });
  }
}
