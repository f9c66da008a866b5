// A small league whose first two rounds have ended but still take scores, and ways to read it.
import { expect } from "vitest";
import { range } from "../../../shared/collections.ts";
import { HOUR } from "../../../shared/limits.ts";
import { api, get, makeMode, settle, START, submitAll } from "../harness.ts";
import { iso } from "../operations/support.ts";

const startOf = (round: number) => START + (round - 4) * HOUR;

export const ROUNDS = [1, 2, 3, 4].map((round) => ({
  key: `r${round}`,
  starts_at: iso(round === 4 ? START + 48 * HOUR : startOf(round)),
  ends_at: iso(round < 3 ? startOf(round + 1) : START + (round - 2) * 48 * HOUR),
}));

export const DIVISIONS = [
  { name: "bronze", promote: 2 },
  { name: "argent/é 5%", promote: 1, demote: 1 },
  { name: "gold", demote: 1 },
];
export const SILVER = DIVISIONS[1].name;

export const makeLeague = (league = {}, settings = {}) =>
  makeMode("duo", {
    windows: [],
    seasons: ROUNDS,
    league: { rounds: "seasons", size: 4, late_minutes: 600, divisions: DIVISIONS, ...league },
    ...settings,
  });

export const inRound = (round: number, more = {}) => ({ ended_at: iso(startOf(round)), ...more });

export const idsOf = (count: number) => range(count).map((i) => `p${i}`);

/** Each player scores once, and the later in the list the better. Their match is the round's key. */
export const play = (round: number, players: string[]) =>
  submitAll(
    "duo",
    players.map((player, i) => [player, 10 * (i + 1), inRound(round, { match_id: `r${round}` })]),
  );

export const groupReply = (round: number, player: string, options?) =>
  api("GET", `/v1/boards/duo/r${round}/league?player_id=${player}`, undefined, options);

export const zonesOf = async (round: number, player: string) =>
  (await groupReply(round, player)).body.entries.map(({ player_id, zone }) => [player_id, zone]);

export const divisionOf = async (player: string) => (await get(`/v1/modes/duo/players/${player}/league`)).division;

/** The groups of these players, each of whom must be in exactly one. */
export async function groupsOf(round: number, players: string[]) {
  await settle();
  const groups = new Map<string, any>();
  for (const player of players) {
    const { status, body, text } = await groupReply(round, player);
    expect(status, text).toBe(200);
    groups.set(`${body.division}/${body.group}`, body);
  }
  const seated: string[] = [...groups.values()].flatMap(({ entries }) => entries.map(({ player_id }) => player_id));
  expect(seated.sort()).toEqual(players.toSorted());
  return [...groups.values()];
}

/** By player: the division that they sit in. */
export const seatsOf = (groups: any[]) =>
  Object.fromEntries(groups.flatMap(({ division, entries }) => entries.map(({ player_id }) => [player_id, division])));

/** By player: the division that their place leads to, worked out from the settings alone. */
export function nextOf(groups: any[], size = 4) {
  const next = groups.flatMap(({ division, entries }) => {
    const index = DIVISIONS.findIndex(({ name }) => name === division);
    const { promote = 0, demote = 0 } = DIVISIONS[index];
    return entries.map(({ player_id }, i) => [
      player_id,
      DIVISIONS[index + (i < promote ? 1 : i >= size - demote ? -1 : 0)].name,
    ]);
  });
  return Object.fromEntries(next);
}

/** Every page of a list. */
export async function pagesOf(path: string, field: string, options?) {
  const pages: any[][] = [];
  for (let cursor = ""; ;) {
    const page = await get(path + cursor, options);
    pages.push(page[field]);
    if (page.next_cursor === null) return pages;
    cursor = `&cursor=${page.next_cursor}`;
  }
}
