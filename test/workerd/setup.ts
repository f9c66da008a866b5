// Fails any test during which the code passed a limit that Cloudflare enforces only when deployed.
import { afterEach, expect } from "vitest";
import { assertWithinLimits } from "./support/guard.ts";

// shared/ cannot reach the platform, and its tests start sooner without the whole Worker.
if (!/\/shared\/[^/]+$/.test(expect.getState().testPath ?? "")) await import("./support/watch.ts");

afterEach(assertWithinLimits);
