// Plays simulated matches into three public modes, through the same API that a game uses.
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { ModeChanges, Rostrum, Score } from "../../client/index.ts";

export const DEMO_MODE = "demo";
export const LEAGUE_MODE = "demo-league";
export const TRACKS_MODE = "demo-tracks";

const MATCH_INTERVAL_MS = 1000;
const PLAYERS_PER_MATCH = 8;
const REGIONS = ["eu", "na", "sa", "asia"];
/** Each with its best possible time, in seconds. */
const TRACKS = [
  ["Harbour Sprint", 48],
  ["Dune Circuit", 81],
  ["Col du Glacier", 197],
] as const;
const ADJECTIVES =
  "Amber Brisk Cosmic Dusty Electric Frosty Gentle Hidden Iron Jolly Lucky Misty Neon Quiet Rapid Solar";
const ANIMALS = "Badger Comet Dingo Falcon Gecko Heron Ibex Jackal Koala Lynx Marmot Narwhal Otter Puffin Raven Tapir";

interface Player {
  id: string;
  name: string;
  region: string;
  /** From 0 to 1. */
  skill: number;
}

const NAMES = ADJECTIVES.split(" ").flatMap((first) => ANIMALS.split(" ").map((last) => `${first} ${last}`));
const PLAYERS: Player[] = NAMES.map((name, index) => ({
  id: name.toLowerCase().replace(" ", "-"),
  name,
  region: REGIONS[(index % 7) % REGIONS.length]!,
  // Stepping by the golden ratio spreads skill evenly, and the same way at every start.
  skill: (index * 0.618034) % 1,
}));

/** The strongest plays most often, and so soon has a seat in each round. */
export const KEENEST_PLAYER = PLAYERS.reduce((a, b) => (b.skill > a.skill ? b : a)).id;

const MODES: Record<string, ModeChanges> = {
  [DEMO_MODE]: {
    // Points add up, so the top keeps moving; best scores would soon freeze it.
    operator: "sum",
    visibility: "public",
    segments: ["region"],
    tiers: [
      { name: "Champion", top: 3 },
      { name: "Gold", top_percent: 10 },
      { name: "Silver", top_percent: 35 },
      { name: "Bronze", top_percent: 100 },
    ],
  },
  [LEAGUE_MODE]: {
    operator: "sum",
    visibility: "public",
    // Short rounds, so that a visitor sees players move.
    windows: [],
    schedules: [{ name: "round", cron: "*/10 * * * *" }],
    league: {
      rounds: "round",
      size: 16,
      late_minutes: 0,
      divisions: [
        { name: "bronze", promote: 4 },
        { name: "silver", promote: 3, demote: 4 },
        { name: "gold", demote: 4 },
      ],
    },
    rewards: [
      { window: "round", division: "gold", top: 3, reward: { gems: 100 } },
      { window: "round", top_percent: 50, reward: { gems: 10 } },
    ],
    display: { title: "Demo league", unit: "pts" },
  },
  [TRACKS_MODE]: {
    order: "asc",
    decimals: 3,
    visibility: "public",
    levels: true,
    display: { title: "Demo time trials", format: "seconds" },
  },
};

/** Makes the modes that are absent, and gives everyone a score, so that no board starts empty. */
export async function createDemo(client: Rostrum): Promise<void> {
  const existing = (await client.admin.modes()).map(({ name }) => name);
  for (const [name, settings] of Object.entries(MODES)) {
    if (!existing.includes(name)) await client.admin.putMode(name, settings);
  }
  await client.submitAll(matchOf(PLAYERS));
}

/** Runs until the process ends. */
export async function playDemo(client: Rostrum): Promise<never> {
  for (;;) {
    await sleep(MATCH_INTERVAL_MS);
    // Strong players play more often.
    const draw = PLAYERS.map((player) => ({ player, luck: Math.random() * (0.9 + player.skill / 10) }));
    const lobby = draw.sort((a, b) => b.luck - a.luck).slice(0, PLAYERS_PER_MATCH);
    await client.submitAll(matchOf(lobby.map(({ player }) => player)));
  }
}

/** A score for each player in each mode. */
function matchOf(players: Player[]): Score[] {
  const matchId = randomUUID();
  return players.flatMap(({ id, name, region, skill }): Score[] => {
    const result = { player_id: id, match_id: matchId, name };
    const points = Math.round(200 * skill + 300 * (Math.random() + Math.random()));
    const [level, seconds] = TRACKS[Math.floor(Math.random() * TRACKS.length)]!;
    return [
      { ...result, mode: DEMO_MODE, score: points, segments: { region } },
      { ...result, mode: LEAGUE_MODE, score: points },
      {
        ...result,
        mode: TRACKS_MODE,
        level,
        score: (seconds * (1.4 - points / 2000 + Math.random() / 100)).toFixed(3),
      },
    ];
  });
}
