import type { Route } from "./route.ts";

export const levelRoutes: Route[] = [];
