import type { Route } from "../http/route.ts";
import { boardRoutes } from "./boards.ts";
import { exportRoutes } from "./export.ts";
import { jobRoutes } from "./jobs.ts";
import { keyRoutes } from "./keys.ts";
import { moderationRoutes } from "./moderation.ts";
import { modeRoutes } from "./modes.ts";
import { playerRoutes } from "./players.ts";
import { scoreRoutes } from "./scores.ts";
import { statusRoutes } from "./status.ts";

export const ROUTES: Route[] = [
  ...scoreRoutes,
  ...boardRoutes,
  ...exportRoutes,
  ...playerRoutes,
  ...modeRoutes,
  ...keyRoutes,
  ...moderationRoutes,
  ...jobRoutes,
  ...statusRoutes,
];
