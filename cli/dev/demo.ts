// Plays simulated matches into a public mode, through the same API that a game uses.
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Rostrum, Score } from "../../client/index.ts";

export const DEMO_MODE = "demo";

const MATCH_INTERVAL_MS = 1000;
const PLAYERS_PER_MATCH = 8;
const REGIONS = ["eu", "na", "sa", "asia"];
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

/** Makes the mode if it is absent, and gives everyone a score, so that no board starts empty. */
export async function createDemo(client: Rostrum): Promise<void> {
  const exists = (await client.admin.modes()).some(({ name }) => name === DEMO_MODE);
  if (!exists) {
    await client.admin.putMode(DEMO_MODE, {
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
    });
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

function matchOf(players: Player[]): Score[] {
  const matchId = randomUUID();
  return players.map(({ id, name, region, skill }) => ({
    mode: DEMO_MODE,
    player_id: id,
    match_id: matchId,
    score: Math.round(200 * skill + 300 * (Math.random() + Math.random())),
    name,
    segments: { region },
  }));
}
