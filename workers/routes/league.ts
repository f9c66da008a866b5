import type { Route } from "./route.ts";

export const leagueRoutes: Route[] = [];
