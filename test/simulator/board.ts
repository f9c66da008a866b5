// What every check reads a board with, and how it reports a difference.
import { isDeepStrictEqual } from "node:util";
import { pathOf } from "./api.ts";

/** An answer that admits to being behind. It is a failure only if it lasts. */
export class NotYet extends Error {}

export function same(what, actual, expected) {
  if (isDeepStrictEqual(actual, expected)) return;
  const show = (value) => (Array.isArray(value) ? value : [value]).map((one) => `\n  ${JSON.stringify(one)}`).join("");
  throw new Error(`${what} differs from the model\nexpected:${show(expected)}\nfound:${show(actual)}`);
}

/** The model's entries, each with the name found if that is one that it allows. An attachment has its own check. */
export function asFound(rows, found) {
  return rows.map(({ entry, names }, i) => ({
    ...entry,
    name: names.includes(found[i]?.name) ? found[i].name : names.at(-1),
    ...(found[i]?.attachment && { attachment: found[i].attachment }),
  }));
}

/** A board as its listing showed it, once that had been found equal to the model's `rows`. */
export class Board {
  window;
  level;
  segment;
  entries = [];
  rows = [];

  constructor(window, { level, segment }: any = {}) {
    this.window = window;
    this.level = level;
    this.segment = segment;
  }

  get name() {
    return [this.window.mode.name, this.window.key, this.level, this.segment].filter(Boolean).join(" ");
  }

  /** Its entries as an export gives them. */
  get exported() {
    const { window, level, segment = null } = this;
    return this.entries.map((entry) => ({ ...entry, window: window.key, segment, ...(level && { level }) }));
  }

  /** The route and the input of a read. */
  route(path, { query, ...params }: any = {}) {
    const given = Object.entries({ level: this.level, segment: this.segment, ...query }).filter(([, value]) => value);
    const input = { ...pathOf(this.window), ...params, query: Object.fromEntries(given) };
    return [`GET /v1/boards/:mode/:window${path}`, input];
  }

  ask({ api }, path, input?) {
    return api.request(...this.route(path, input));
  }
}

/** One of a window's boards, and as often as not the whole of a level. */
export function somePlace({ levels, segments }, random) {
  return { level: random.pick(levels), segment: random.pick([undefined, random.pick(segments)]) };
}

export const isExact = ({ status, body }) => status !== 503 && !body.stale && !body.approximate;

/** The body of an answer that must be exact, since nothing is failing. */
export async function askExactly({ api, faults }, route, input) {
  const reply = await api.request(route, input);
  if (isExact(reply)) return reply.body;
  // Lost storage may go unnoticed until this read, which then starts its rebuild. A Worker learns of a restore so too.
  const message = `${route} ${JSON.stringify(input)} answers ${JSON.stringify(reply.body)}`;
  throw faults.counts.storage_destroyed || reply.body.code === "restoring" ? new NotYet(message) : new Error(message);
}

export function readExactly(run, board, path, input?) {
  const [route, whole] = board.route(path, input);
  return askExactly(run, route, whole);
}

/** Every page's `field`, end to end. */
export async function readPages(run, field, [route, input]: any[]) {
  const items = [];
  for (let cursor; cursor !== null;) {
    const page = await askExactly(run, route, { ...input, query: { ...input.query, cursor } });
    if (!page[field]) throw new Error(`${route} ${JSON.stringify(input)} answers ${JSON.stringify(page)}`);
    items.push(...page[field]);
    cursor = page.next_cursor;
  }
  return items;
}

/** A board's entries as they were in one revision. */
export async function readRevision(run, board, revision) {
  const query = { format: "ndjson", revision: String(revision) };
  const { entries, detail } = await readExactly(run, board, "/export", { query });
  if (!entries) throw new Error(`revision ${revision} of ${board.name} cannot be read: ${detail}`);
  return entries;
}
