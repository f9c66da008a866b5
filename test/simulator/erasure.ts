// An erased id plays on as someone new, so what must be gone is the names that it had, which nobody else has.
import assert from "node:assert/strict";
import { gunzipSync } from "node:zlib";
import { parquetReadObjects } from "hyparquet";

async function textOf(path, bytes) {
  if (path.endsWith(".parquet"))
    return JSON.stringify(await parquetReadObjects({ file: new Uint8Array(bytes).buffer }));
  return (path.endsWith(".gz") ? gunzipSync(bytes) : bytes).toString();
}

export async function checkErased({ model, world }) {
  const erased = model.players.filter(({ anonymousIn }) => anonymousIn);
  const names = erased.flatMap((player) => player.names.flatMap(({ name }) => name ?? []));
  if (names.length === 0) return;
  const search = (where, text) => {
    for (const name of names) assert(!text.includes(name), `${where} still holds the erased name ${name}`);
  };
  for (const [where, { storage }] of world.network.hosts) search(where, storage.dump());
  for (const [path, { bytes }] of world.bucket.files) search(path, await textOf(path, bytes));
}
