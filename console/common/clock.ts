// The server's time, learnt from its replies: a viewer's clock may be hours out.
import { useEffect, useState } from "preact/hooks";
import { SECOND } from "./format.ts";

/** `Date` is in whole seconds and a reply may be cached for one, so a smaller difference says nothing. */
const SMALLEST_SKEW_MS = 5 * SECOND;

let skewMs = 0;

export function serverNow(): number {
  return Date.now() + skewMs;
}

export async function fetchAndSetClock(url: string, init: RequestInit): Promise<Response> {
  const response = await fetch(url, init);
  const difference = Date.parse(response.headers.get("date") ?? "") - Date.now();
  if (!Number.isNaN(difference)) skewMs = Math.abs(difference) < SMALLEST_SKEW_MS ? 0 : difference;
  return response;
}

/** Renders its component again each second. */
export function useServerNow(): number {
  const [, setTicks] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setTicks((ticks) => ticks + 1), SECOND);
    return () => clearInterval(timer);
  }, []);
  return serverNow();
}
