import type { VNode } from "preact";
import { useEffect, useLayoutEffect, useMemo } from "preact/hooks";
import { Rostrum, RostrumError } from "../../client/index.ts";
import { textOf } from "../common/action.ts";
import { messageOf, SECOND } from "../common/format.ts";
import { levelsOf } from "../common/level-picker.tsx";
import { Brand } from "../common/parts.tsx";
import { TIMEOUT_MS, useResource } from "../common/resource.ts";
import { Empty, Loading } from "../common/states.tsx";
import { fetchAndSetClock, serverNow } from "../common/clock.ts";
import { type Choose, type Options, useOptions } from "./options.ts";
import { Pickers } from "./pickers.tsx";
import { Standings } from "./standings.tsx";
import { nextTurn, windowKey } from "./windows.ts";

/** For new seasons and segments. */
const MODE_REFRESH_MS = 60 * SECOND;

export function App(): VNode {
  const [options, choose] = useOptions();
  const { mode, view, theme } = options;
  useLayoutEffect(() => {
    Object.assign(document.documentElement.dataset, { view, theme: theme ?? "auto" });
  }, [view, theme]);
  return (
    <main>{mode ? <ModeBoards name={mode} options={options} choose={choose} /> : <ModePrompt choose={choose} />}</main>
  );
}

function ModeBoards({ name, options, choose }: { name: string; options: Options; choose: Choose }): VNode {
  const { token, view } = options;
  const client = useMemo(
    () => new Rostrum({ url: location.origin, token, retries: 1, timeoutMs: TIMEOUT_MS, fetch: fetchAndSetClock }),
    [token],
  );
  const { value: mode, error, reload } = useResource(() => client.mode(name), [client, name], MODE_REFRESH_MS);
  const window = mode && windowKey(mode, options.window);
  const title = mode?.display.title ?? name;
  useLayoutEffect(() => {
    document.title = options.title ?? `${title} · Leaderboard`;
  }, [options.title, title]);
  const level = mode?.levels ? options.level : undefined;
  const lacksLevel = mode?.levels === true && level === undefined;
  const needsList = view === "page" || lacksLevel;
  const listing = useResource(
    async () => (needsList ? client.admin.boardPage(name) : undefined),
    [client, name, needsList],
    MODE_REFRESH_MS,
  );
  // A window can have a million levels or segments, so only its first page is read.
  const isCutShort = Boolean(listing.value?.next_cursor);
  const ofWindow = useResource(
    async () => (isCutShort && window ? (await client.admin.boardPage(name, { window })).boards : []),
    [client, name, window, isCutShort],
  );
  const boards = [...(listing.value?.boards ?? []), ...(ofWindow.value ?? [])];
  // The first level goes into the address, so that the page stays on it when others appear.
  const firstLevel = lacksLevel ? levelsOf(boards)[0] : undefined;
  useLayoutEffect(() => {
    if (firstLevel !== undefined) choose({ level: firstLevel });
  }, [firstLevel]);

  // Only the server says which window is current, so it is asked at midnight until its answer changes.
  useEffect(() => {
    const waitMs = mode ? nextTurn(mode) - serverNow() : Infinity;
    if (waitMs > 2 * MODE_REFRESH_MS) return undefined;
    const timer = setTimeout(reload, Math.max(0, waitMs) + SECOND);
    return () => clearTimeout(timer);
  }, [mode, error]);

  if (!mode)
    return error ? <Refusal error={error} hasToken={token !== undefined} onRetry={reload} /> : <Loading rows={8} />;
  const pickers = (
    <Pickers
      mode={mode}
      boards={boards}
      isCutShort={isCutShort}
      window={window}
      level={level}
      segment={options.segment}
      choose={choose}
    />
  );
  const heading = options.title ?? title;
  if (window && !lacksLevel)
    return (
      <Standings
        client={client}
        mode={mode}
        window={window}
        level={level}
        title={heading}
        options={options}
        choose={choose}
        pickers={pickers}
      />
    );
  if (window && !listing.value)
    return listing.error ? (
      <Refusal error={listing.error} hasToken={token !== undefined} onRetry={listing.reload} />
    ) : (
      <Loading rows={8} />
    );
  return (
    <>
      <h1>{heading}</h1>
      {view === "page" && pickers}
      <div class="card">
        {window ? (
          <Empty title="No scores yet">Each level of {name} appears here after its first score.</Empty>
        ) : (
          <Empty title="No board is running">
            Mode {name} has no current {options.window} window.
          </Empty>
        )}
      </div>
    </>
  );
}

function Refusal({ error, hasToken, onRetry }: { error: Error; hasToken: boolean; onRetry: () => void }): VNode {
  const status = error instanceof RostrumError ? error.status : 0;
  return (
    <div class="card notice" role="alert">
      {status === 401 && !hasToken ? (
        <Empty title="This board is private">
          Open it with a player's token: add <code>#token=…</code> to the address.
        </Empty>
      ) : (
        <Empty title={status === 404 ? "No such board" : "The board cannot be shown"}>{messageOf(error)}</Empty>
      )}
      <button type="button" onClick={onRetry}>
        Try again
      </button>
    </div>
  );
}

function ModePrompt({ choose }: { choose: Choose }): VNode {
  const open = (event: SubmitEvent): void => {
    event.preventDefault();
    choose({ mode: textOf(new FormData(event.target as HTMLFormElement), "mode").trim() });
  };
  return (
    <form class="card notice" onSubmit={open}>
      <Brand />
      <Empty title="Which leaderboard?">Give the name of a mode.</Empty>
      <div class="search">
        <input name="mode" aria-label="Mode" required autocapitalize="off" spellcheck={false} />
        <button class="primary">Open</button>
      </div>
    </form>
  );
}
