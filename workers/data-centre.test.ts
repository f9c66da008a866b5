// Many isolates share one data centre's cache, which does not collapse their misses by itself.
import { expect, test } from "vitest";
import { CACHE } from "../shared/limits.ts";
import {
  advance,
  calls,
  get,
  intercept,
  makeMode,
  newIsolate,
  pause,
  platform,
  settle,
  submit,
} from "../test/workerd/harness.ts";

const count = (kind, method) => calls.filter((call) => call.kind === kind && call.method === method).length;

test.each([
  ["shard", "slice"],
  ["coordinator", "view"],
  ["registry", "mode"],
])("isolates that miss while one is waiting on the %s make no call of their own", async (kind, method) => {
  await makeMode("arena", { visibility: "public" });
  await submit("arena", "ana", 5);
  await settle();
  const isolates = Array.from({ length: 6 }, newIsolate);
  const read = (services) => get("/v1/boards/arena/all-time/top", { token: null, services });
  for (const services of isolates) await read(services);
  await advance(CACHE.settingsMs);

  // The clock stands still, and each wait lasts until the first isolate has its answer.
  const [released, waiting] = [Promise.withResolvers(), new Set()];
  const real = { ...platform };
  const time = platform.now();
  const wait = () => (waiting.add(Symbol()), released.promise.then(() => pause(50)));
  Object.assign(platform, { now: () => time, sleep: wait });
  try {
    intercept((call, proceed) =>
      call.kind === kind && call.method === method ? released.promise.then(proceed) : proceed(),
    );
    calls.length = 0;
    const first = read(isolates[0]);
    while (count(kind, method) === 0) await pause(5);
    await pause(200);
    const others = isolates.slice(1).map(read);
    while (waiting.size + count(kind, method) < isolates.length) await pause(5);
    released.resolve();
    for (const page of await Promise.all([first, ...others]))
      expect(page.entries).toMatchObject([{ player_id: "ana" }]);
    expect(count(kind, method)).toBe(1);
  } finally {
    Object.assign(platform, real);
  }
});
