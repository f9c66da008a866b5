// Submits a match and prints the top of the board. Run it in a project that has installed this package.
// Needs ROSTRUM_URL, ROSTRUM_KEY_ID and ROSTRUM_KEY_SECRET, and a mode named arena.
import { Rostrum } from "rostrum";

const { ROSTRUM_URL, ROSTRUM_KEY_ID, ROSTRUM_KEY_SECRET } = process.env;
const rostrum = new Rostrum({ url: ROSTRUM_URL, key: { key_id: ROSTRUM_KEY_ID, secret: ROSTRUM_KEY_SECRET } });

const match = { mode: "arena", match_id: "m-82" };
const results = await rostrum.submitAll(
  [
    { ...match, player_id: "ben", score: 7200 },
    { ...match, player_id: "cho", score: 8100 },
  ],
  { wait: true },
);
for (const result of results) if (!result.accepted) console.error(result.detail);

const { entries } = await rostrum.board("arena", "all-time").top({ limit: 10 });
for (const { rank, player_id, score } of entries) console.log(rank, player_id, score);
