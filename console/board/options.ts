// The page's whole state is its URL, so that any view can be linked to or embedded. See docs/pages.md.
import { useLayoutEffect, useState } from "preact/hooks";

const DEFAULT_ROWS = 10;
const MAX_ROWS = 100;

export interface Options {
  mode?: string;
  /** A window's key, or a kind of window to follow: one such as "daily", or "season", or a schedule's name. */
  window?: string;
  level?: string;
  segment?: string;
  player?: string;
  token?: string;
  title?: string;
  limit: number;
  view: "page" | "embed" | "overlay";
  theme?: "light" | "dark";
}

/** An undefined value removes the option. */
export type Choose = (changes: Pick<Options, "mode" | "window" | "level" | "segment" | "player">) => void;

function readOptions(): Options {
  const query = new URLSearchParams(location.search);
  const fragment = new URLSearchParams(location.hash.slice(1));
  const text = (name: string): string | undefined => fragment.get(name) || query.get(name) || undefined;
  const limit = Math.trunc(Number(text("limit")));
  return {
    mode: text("mode"),
    window: text("window"),
    level: text("level"),
    segment: text("segment"),
    player: text("player"),
    // Never from the query, which browsers send to servers and their logs.
    token: fragment.get("token") || undefined,
    title: text("title"),
    limit: limit > 0 ? Math.min(limit, MAX_ROWS) : DEFAULT_ROWS,
    view: (["embed", "overlay"] as const).find((view) => view === text("view")) ?? "page",
    theme: (["light", "dark"] as const).find((theme) => theme === text("theme")),
  };
}

export function useOptions(): [Options, Choose] {
  const [options, setOptions] = useState(readOptions);
  // Not useEffect, which runs after the first paint and would miss a token handed over as the page loads.
  useLayoutEffect(() => {
    const reread = (): void => setOptions(readOptions());
    addEventListener("hashchange", reread);
    return () => removeEventListener("hashchange", reread);
  }, []);

  const choose: Choose = (changes) => {
    const url = new URL(location.href);
    const fragment = new URLSearchParams(url.hash.slice(1));
    for (const [name, value] of Object.entries<string | undefined>(changes)) {
      fragment.delete(name);
      if (value) url.searchParams.set(name, value);
      else url.searchParams.delete(name);
    }
    url.hash = fragment.toString();
    history.replaceState(null, "", url);
    setOptions(readOptions());
  };
  return [options, choose];
}
