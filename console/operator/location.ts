// Screens are addressed in the fragment, as in #players?mode=arena&player=ana, so one static file serves them all.
import { useLayoutEffect, useState } from "preact/hooks";

export type Screen =
  | "overview"
  | "modes"
  | "new-mode"
  | "boards"
  | "settings"
  | "players"
  | "jobs"
  | "keys"
  | "webhooks";

export interface Place {
  screen: string;
  mode?: string;
  player?: string;
}

export function linkTo(screen: Screen, subject: Omit<Place, "screen"> = {}): string {
  const query = new URLSearchParams(
    Object.entries<string | undefined>(subject).filter((pair): pair is [string, string] => !!pair[1]),
  );
  return query.size > 0 ? `#${screen}?${query.toString()}` : `#${screen}`;
}

export function goTo(screen: Screen, subject?: Omit<Place, "screen">): void {
  location.hash = linkTo(screen, subject);
}

function readPlace(): Place {
  const [screen, query] = location.hash.slice(1).split("?");
  const subject = new URLSearchParams(query);
  return {
    screen: screen || "overview",
    mode: subject.get("mode") ?? undefined,
    player: subject.get("player") ?? undefined,
  };
}

export function usePlace(): Place {
  const [place, setPlace] = useState(readPlace);
  useLayoutEffect(() => {
    const reread = (): void => setPlace(readPlace());
    addEventListener("hashchange", reread);
    return () => removeEventListener("hashchange", reread);
  }, []);
  return place;
}
