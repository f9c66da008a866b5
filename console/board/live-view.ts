import { useEffect, useState } from "preact/hooks";
import { pause } from "../../client/backoff.ts";
import { type Board, type LiveView, RostrumError } from "../../client/index.ts";
import { SECOND } from "../common/format.ts";

/** While there is no socket, as behind a proxy that allows none. */
const POLL_MS = 5 * SECOND;

export interface Followed {
  /** Undefined until the first answer, and once the server refuses. */
  view?: LiveView;
  /** Whom `view.player` is about. It trails a new choice of player until the answer comes. */
  playerId?: string;
  isLive: boolean;
  error?: Error;
}

/** Follows a board's top and one player. A change of player keeps the top in place meanwhile. */
export function useLiveView(board: Board, limit: number, playerId: string | undefined): Followed {
  const [followed, setFollowed] = useState<Followed & { board?: Board }>({ isLive: false });

  const [restarts, setRestarts] = useState(0);

  useEffect(() => {
    const ended = new AbortController();
    let isLive = false;
    const show = (view: LiveView): void => setFollowed({ board, view, playerId, isLive });
    const fail = (error: Error): void => {
      const isRefusal = error instanceof RostrumError && !error.transient;
      setFollowed((last) => ({ ...(isRefusal || last.board !== board ? {} : last), board, isLive, error }));
    };
    let wasRefused = false;
    const subscription = board.subscribe({
      limit,
      playerId,
      onView: show,
      onError(error) {
        wasRefused = true;
        fail(error);
      },
      onConnection(isConnected) {
        isLive = isConnected;
        setFollowed((last) => ({ ...last, isLive }));
      },
    });
    const poll = async (): Promise<void> => {
      // An answer that the socket has overtaken is older than what is shown.
      const isWanted = (): boolean => !isLive && !ended.signal.aborted;
      while (!ended.signal.aborted) {
        await pause(POLL_MS, ended.signal);
        if (!isWanted()) continue;
        await Promise.all([board.top({ limit }), playerId ? board.player(playerId) : null]).then(
          ([{ entries, stale }, player]) => {
            if (!isWanted()) return;
            show({ top: entries, player, stale });
            // A refusal ends a subscription for good, so a board that opens again needs a new one.
            if (wasRefused) setRestarts((count) => count + 1);
          },
          (error: Error) => isWanted() && fail(error),
        );
      }
    };
    void poll();
    return () => {
      ended.abort();
      subscription.close();
    };
  }, [board, limit, playerId, restarts]);

  return followed.board === board ? followed : { isLive: false };
}
